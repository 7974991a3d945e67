import * as z from "zod";
import type { Runtime } from "../../app/runtime.ts";
import { botName } from "../../channels/telegram/pairing.ts";
import { fault, ok, type Verdict } from "./verdict.ts";

/** Only a message shows that the address is right, and that heartbeat may write there. */
export async function examineChannel({ channel, config }: Runtime): Promise<Verdict[]> {
  if (channel.name === "terminal") return [fault("Telegram is not set up.", "Run: heartbeat init")];
  await channel.say({ text: "A test from heartbeat doctor.", sound: false, isTrusted: true });
  const { chat } = channel;
  if (!chat) return [ok("A test message was delivered.")];
  const name = await botName(chat.bot);
  const sent = ok(`@${name} sent a silent test message to chat ${chat.id}.`);
  if (!config.telegram.listen) return [sent];
  const { url } = await chat.bot.call("getWebhookInfo", {}, z.object({ url: z.string() }));
  if (!url) return [sent];
  return [
    sent,
    fault("Another program reads this bot, through a webhook.", "Set telegram.listen to false in config.yaml."),
  ];
}
