import { TelegramError } from "../../channels/telegram/bot.ts";
import type { Chat } from "../../channels/telegram/chat.ts";
import { renderBareCounts, renderMessage } from "../../channels/telegram/message.ts";
import type { RichText } from "../../channels/telegram/text.ts";
import type { Delivery, Ledger } from "../../ledger/ledger.ts";
import type { Report } from "../../ledger/report.ts";
import { type Layout, layOut } from "../../report/layout.ts";
import { isWithin, localTime } from "../../system/time.ts";
import type { Connected } from "../runtime.ts";

export type Receipt =
  | { delivery: "sent"; text: string; messageId: number; quietMessage: Ledger["quietMessage"] }
  | { delivery: Exclude<Delivery, "sent">; text: string; why: string };

interface Parcel {
  report: Report;
  layout: Layout;
  message: RichText;
  lastQuiet: Ledger["quietMessage"];
}

/** Gets a report to the chat if it should go there. `insist` sets active hours and the report mode aside. */
export async function deliver(
  run: Connected,
  report: Report,
  lastQuiet: Ledger["quietMessage"],
  options: { dryRun: boolean; insist?: boolean },
): Promise<Receipt> {
  const { chat, config } = run;
  const view = { now: report.now, zone: config.timezone, tappable: config.telegram.listen && chat !== null };
  const layout = layOut(report, view, true);
  const message = renderMessage(layout);
  const { text } = message;
  if (options.dryRun) return { delivery: "off", text, why: "Dry run: nothing was sent or saved." };
  if (!chat)
    return { delivery: "off", text, why: "Telegram is not set up. To get this on your phone, run: heartbeat init" };
  const why = options.insist ? null : whyHeld(run, report);
  if (why) return { delivery: "held", text, why };
  try {
    return await send(run, chat, { report, layout, message, lastQuiet });
  } catch (error) {
    if (!(error instanceof TelegramError)) throw error;
    return { delivery: "failed", text, why: run.secrets.redact(error.message) };
  }
}

function whyHeld({ config, now }: Connected, report: Report): string | null {
  if (!isWithin(config.activeHours, now(), config.timezone)) return "Not sent: it is outside the active hours.";
  return config.telegram.report === "news" && !report.changed ? "Not sent: there is no news." : null;
}

async function send(run: Connected, chat: Chat, { report, layout, message, lastQuiet }: Parcel): Promise<Receipt> {
  const options = { silent: !report.sound };
  // A gap is told only once, so its message must not be rewritten.
  const rewritable = run.config.telegram.report === "edit" && !report.changed && report.gaps.length === 0;
  const stamp = rewritable ? `\n\nChecked ${localTime(report.now, run.config.timezone).clock}` : "";
  let outgoing = { ...message, text: message.text + stamp };

  let messageId = rewritable && lastQuiet?.chat === chat.address ? await rewrite(chat, lastQuiet.id, outgoing) : null;
  try {
    messageId ??= await chat.send(outgoing, options);
  } catch (error) {
    if (!isAboutFormatting(error)) throw error;
    outgoing = renderBareCounts(layout);
    messageId = await chat.send(outgoing, options);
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
