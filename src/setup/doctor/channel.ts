import * as z from "zod";
import type { Runtime } from "../../app/runtime.ts";
import { botName } from "../../channels/telegram/pairing.ts";
import { plainText } from "../../channels/telegram/text.ts";
import { fault, ok, type Verdict } from "./verdict.ts";

/** Only a message shows that the bot is not blocked, may write, and has the right topic. */
export async function examineChat({ channel: { chat }, config }: Runtime): Promise<Verdict[]> {
  if (!chat) return [fault("Telegram is not set up.", "Run: heartbeat init")];
  const name = await botName(chat.bot);
  await chat.send(plainText("A test from heartbeat doctor."), { silent: true });
  const sent = ok(`@${name} sent a silent test message to chat ${chat.id}.`);
  if (!config.telegram.listen) return [sent];
  const { url } = await chat.bot.call("getWebhookInfo", {}, z.object({ url: z.string() }));
  if (!url) return [sent];
  return [
    sent,
    fault("Another program reads this bot, through a webhook.", "Set telegram.listen to false in config.yaml."),
  ];
}
