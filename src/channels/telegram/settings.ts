import type { Secrets } from "../../config/secrets.ts";
import { UserError } from "../../system/errors.ts";

export interface BotSettings {
  apiUrl: string;
  token: string;
  /** For messages: `TELEGRAM_BOT_TOKEN in secrets.env`. */
  tokenSource: string;
}

export interface ChatSettings extends BotSettings {
  chatId: string;
}

/** The token out of whatever was pasted: itself, `bot123:abc`, an API address, or BotFather's whole message. */
export function parseBotToken(pasted: string): string | null {
  return /\d+:[\w-]{3,}/.exec(pasted.replace(/^https?:\/\/[^/]+/i, ""))?.[0] ?? null;
}

/** A number, which is negative for a group, or a channel's `@name`. */
export function parseChatId(pasted: string): string | null {
  const id = pasted.trim().replace(/^[−–]/, "-");
  return /^(-?\d+|@\w+)$/.test(id) ? id : null;
}

export function telegramApiUrl(secrets: Secrets): string {
  return secrets.url("TELEGRAM_API_URL") ?? "https://api.telegram.org";
}

/** Null where Telegram is not set up at all. Half a set-up throws. */
export function chatSettings(secrets: Secrets): ChatSettings | null {
  const pastedToken = secrets.find("TELEGRAM_BOT_TOKEN");
  const pastedChat = secrets.find("TELEGRAM_CHAT_ID");
  if (secrets.fault && !(pastedToken && pastedChat)) throw secrets.fault;
  if (!pastedToken && !pastedChat) return null;
  if (!pastedToken || !pastedChat) {
    const missing = pastedToken ? "TELEGRAM_CHAT_ID" : "TELEGRAM_BOT_TOKEN";
    throw new UserError(`${(pastedToken ?? pastedChat)?.source} is set, but ${missing} is not.`, {
      mend: "Add it to secrets.env, or run: heartbeat init",
    });
  }
  const token = parseBotToken(pastedToken.value);
  if (!token) {
    throw new UserError(`${pastedToken.source} is not a bot token.`, {
      mend: "BotFather gives one that looks like 123456789:AAE…",
    });
  }
  secrets.hide(token);
  const chatId = parseChatId(pastedChat.value);
  if (!chatId) {
    throw new UserError(`${pastedChat.source} is not a chat id.`, {
      mend: "Write a number like 123456789 or -1001234567890, or let heartbeat init find it.",
    });
  }
  return { apiUrl: telegramApiUrl(secrets), token, tokenSource: pastedToken.source, chatId };
}
