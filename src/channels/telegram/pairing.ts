import { randomBytes } from "node:crypto";
import * as z from "zod";
import type { Bot } from "./bot.ts";
import { confirmUpdates, fetchUpdates, type IncomingMessage } from "./updates.ts";

const START = /^\/start(@\w+)?\s+(?<code>\w+)$/i;

/** The bot's name without its `@`. Asking also proves the token. */
export async function botName(bot: Bot): Promise<string> {
  return (await bot.call("getMe", {}, z.object({ username: z.string().regex(/^\w+$/) }))).username;
}

/** Anyone can write to a bot, so only the chat that knows this code is taken for the user's. */
export function pairingCode(): string {
  return randomBytes(6).toString("hex");
}

/** The message that brings the code, or null once `signal` fires. It polls, so the user must have agreed. */
export async function waitForCode(bot: Bot, code: string, signal: AbortSignal): Promise<IncomingMessage | null> {
  while (!signal.aborted) {
    const updates = await fetchUpdates(bot, { waitSeconds: 8 });
    const match = updates.find(({ message }) => START.exec(message?.text.trim() ?? "")?.groups?.code === code);
    const last = match ?? updates.at(-1);
    if (last) await confirmUpdates(bot, last);
    if (match) return match.message;
  }
  return null;
}
