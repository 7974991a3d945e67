import { join } from "node:path";
import * as z from "zod";
import { Bot } from "../channels/telegram/bot.ts";
import { Chat } from "../channels/telegram/chat.ts";
import { chatSettings } from "../channels/telegram/settings.ts";
import type { Config } from "../config/schema.ts";
import { createHttp, type Http } from "../system/http.ts";
import { readState, writeState } from "../system/state.ts";
import type { Context } from "./context.ts";

const movedChat = z.object({ from: z.string(), to: z.string() });

/** What a beat, a task or a diagnosis works with. */
export interface Connected extends Context {
  config: Config;
  http: Http;
  /** Null where Telegram is not set up. */
  chat: Chat | null;
  /** Fires at the config's `timeout`. */
  deadline: AbortSignal;
}

/** Runs `work` with the network at hand, and closes every connection afterwards. */
export async function connected<T>(context: Context, config: Config, work: (run: Connected) => Promise<T>): Promise<T> {
  const http = createHttp(context.secrets.proxies());
  const deadline = AbortSignal.timeout(config.timeout);
  try {
    return await work({ ...context, config, http, deadline, chat: openChat(context, config, http, deadline) });
  } finally {
    await http.close();
  }
}

function openChat({ home, secrets }: Context, config: Config, http: Http, deadline: AbortSignal): Chat | null {
  const settings = chatSettings(secrets);
  if (!settings) return null;
  const path = join(home.state, "chat.json");
  const moved = readState(path, movedChat);
  const id = moved?.from === settings.chatId ? moved.to : settings.chatId;
  return new Chat(new Bot(http, settings, deadline), id, config.telegram.topic, (to) => {
    try {
      writeState(path, { from: settings.chatId, to });
    } catch {
      // Telegram names the new id again on the next beat.
    }
  });
}
