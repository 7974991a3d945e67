import type { Runtime } from "../../app/runtime.ts";
import { Bot, TelegramError } from "../../channels/telegram/bot.ts";
import { Chat } from "../../channels/telegram/chat.ts";
import { botName, pairingCode, waitForCode } from "../../channels/telegram/pairing.ts";
import { parseBotToken, telegramApiUrl } from "../../channels/telegram/settings.ts";
import { plainText } from "../../channels/telegram/text.ts";
import { MINUTE } from "../../system/duration.ts";
import { UserError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { GREETING } from "../greeting.ts";
import { type Guide, untilAccepted } from "./guide.ts";

const PAIRING_MINUTES = 10;

export interface ChatWishes {
  /** From a flag or a variable. */
  chatId: string | null;
  /** Undefined until the user has said. */
  listen?: boolean;
  topic: number | null;
}

export interface ProvenChat {
  token: string;
  chatId: string;
  listen: boolean;
  topic: number | null;
}

/** Finds the bot and the chat, and proves both by sending a message. */
export async function connectChat(run: Runtime, guide: Guide, wishes: ChatWishes): Promise<ProvenChat> {
  const { bot, token, name } = await findBot(run, guide);
  const listen = wishes.listen ?? (await guide.mayListen(name));
  const { chatId, topic } = wishes;
  if (chatId) return { token, listen, topic, chatId: await greet(bot, chatId, topic) };

  const paired = listen ? await pair(bot, name, guide) : null;
  if (paired) return { token, listen, topic: paired.topic, chatId: await greet(bot, paired.chatId, paired.topic) };
  const typed = await untilAccepted(guide, async () => greet(bot, await guide.chatId(), topic));
  return { token, listen: false, topic, chatId: typed };
}

async function findBot({ http, secrets }: Runtime, guide: Guide) {
  const tryToken = async (token: string, tokenSource: string) => {
    secrets.hide(token);
    const bot = new Bot(http, { apiUrl: telegramApiUrl(secrets), token, tokenSource });
    return { bot, token, name: await botName(bot) };
  };
  const known = secrets.find("TELEGRAM_BOT_TOKEN");
  if (!known) return untilAccepted(guide, async () => tryToken(await guide.botToken(), "that token"));
  const token = parseBotToken(known.value);
  if (token) return tryToken(token, known.source);
  throw new UserError(`${known.source} is not a bot token.`, { mend: "Correct it, or remove it to be asked for one." });
}

/** Null where the bot turns out to be another program's. */
async function pair(bot: Bot, name: string, guide: Guide) {
  const code = pairingCode();
  guide.say(
    [
      "Open this link and press Start:",
      `  https://t.me/${name}?start=${code}`,
      "Or, in a group that has the bot, send:",
      `  /start@${name} ${code}`,
      `Waiting up to ${PAIRING_MINUTES} minutes…`,
    ].join("\n"),
  );
  try {
    const message = await waitForCode(bot, code, AbortSignal.timeout(PAIRING_MINUTES * MINUTE));
    if (!message) throw new UserError("The link was not opened in time.", { mend: "Run: heartbeat init", exitCode: 1 });
    guide.say(`Paired with ${oneLine(message.chatName)}.`);
    return message;
  } catch (error) {
    if (!(error instanceof TelegramError && error.status === 409)) throw error;
    guide.warn(`Another program does read @${name}, so heartbeat will only send.`);
    return null;
  }
}

/** Gives the chat's id, which is a new one if the group has become a supergroup. */
async function greet(bot: Bot, chatId: string, topic: number | null): Promise<string> {
  const chat = new Chat(bot, chatId, topic ?? undefined);
  await chat.send(plainText(GREETING), { silent: false });
  return chat.id;
}
