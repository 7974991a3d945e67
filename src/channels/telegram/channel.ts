import { join } from "node:path";
import * as z from "zod";
import { readState, writeState } from "../../system/state.ts";
import { shorten } from "../../system/text.ts";
import { localTime } from "../../system/time.ts";
import type { ChannelSetup } from "../open.ts";
import type { Channel, Parcel, Receipt } from "../types.ts";
import { Bot, TelegramError } from "./bot.ts";
import { Chat } from "./chat.ts";
import { renderBareCounts, renderMessage } from "./message.ts";
import { type ChatSettings, chatSettings } from "./settings.ts";
import { inertText, MAX_MESSAGE_LENGTH, plainText, type RichText } from "./text.ts";

const movedChat = z.object({ from: z.string(), to: z.string() });

export function openTelegram(setup: ChannelSetup): Channel | null {
  const settings = chatSettings(setup.secrets);
  if (!settings) return null;
  const chat = openChat(setup, settings);
  return {
    name: "telegram",
    origin: settings.apiUrl,
    isPrivate: chat.isPrivate,
    chat,
    render: (layout) => renderMessage(layout).text,
    send: (parcel) => deliver(setup, chat, parcel),
    say({ text, sound, isTrusted, asksForReply, replyTo }) {
      const message = (isTrusted ? plainText : inertText)(shorten(text, MAX_MESSAGE_LENGTH));
      return chat.send(message, { silent: !sound, askForReply: asksForReply, replyTo });
    },
  };
}

function openChat({ home, config, http, signal }: ChannelSetup, settings: ChatSettings): Chat {
  const path = join(home.state, "chat.json");
  const moved = readState(path, movedChat);
  const id = moved?.from === settings.chatId ? moved.to : settings.chatId;
  return new Chat(new Bot(http, settings, signal), id, config.telegram.topic, (to) => {
    try {
      writeState(path, { from: settings.chatId, to });
    } catch {
      // Telegram names the new id again on the next beat.
    }
  });
}

async function deliver({ config, secrets }: ChannelSetup, chat: Chat, parcel: Parcel): Promise<Receipt> {
  const message = renderMessage(parcel.layout);
  const { text } = message;
  const mode = config.telegram.report;
  if (mode === "news" && !parcel.changed && !parcel.insist) {
    return { delivery: "held", text, why: "Not sent: there is no news." };
  }
  const rewritable = mode === "edit" && !parcel.isUnique;
  const stamp = rewritable ? `\n\nChecked ${localTime(parcel.now, config.timezone).clock}` : "";
  try {
    return await send(chat, parcel, { ...message, text: text + stamp }, rewritable);
  } catch (error) {
    if (!(error instanceof TelegramError)) throw error;
    return {
      delivery: "failed",
      text,
      why: secrets.redact(error.message),
      mayHaveArrived: error.failure.mayHaveArrived,
    };
  }
}

async function send(chat: Chat, parcel: Parcel, message: RichText, rewritable: boolean): Promise<Receipt> {
  const { layout, sound, quietMessage: last } = parcel;
  let outgoing = message;
  let messageId = rewritable && last?.chat === chat.address ? await rewrite(chat, last.id, outgoing) : null;
  try {
    messageId ??= await chat.send(outgoing, { silent: !sound });
  } catch (error) {
    if (!isAboutFormatting(error)) throw error;
    outgoing = renderBareCounts(layout);
    messageId = await chat.send(outgoing, { silent: !sound });
  }
  const quietMessage = rewritable ? { chat: chat.address, id: messageId } : null;
  return { delivery: "sent", text: outgoing.text, messageId, quietMessage };
}

/** Null where the message can no longer be edited, as when the user deleted it. */
async function rewrite(chat: Chat, messageId: number, message: RichText): Promise<number | null> {
  try {
    await chat.edit(messageId, message);
    return messageId;
  } catch (error) {
    if (error instanceof TelegramError && error.status === 400) return null;
    throw error;
  }
}

/** Any refusal that is not about the chat, since Telegram has many words for a text that it dislikes. */
function isAboutFormatting(error: unknown): boolean {
  return error instanceof TelegramError && error.status === 400 && !/not found|rights|topic/i.test(error.message);
}
