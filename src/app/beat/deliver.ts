import type { Receipt } from "../../channels/types.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Report } from "../../ledger/report.ts";
import { layOut } from "../../report/layout.ts";
import type { View } from "../../report/spans.ts";
import { MINUTE } from "../../system/duration.ts";
import { isWithin } from "../../system/time.ts";
import type { Runtime } from "../runtime.ts";

/** Else a line that loses every confirmation would ring the phone on each pulse. */
const PAUSE_AFTER_UNCONFIRMED = 10 * MINUTE;

/** Gets a report to the channel if it should go there. `insist` sets active hours and the report mode aside. */
export async function deliver(
  run: Pick<Runtime, "channel" | "config" | "now">,
  report: Report,
  { lastSent, lastUnconfirmed = 0, quietMessage }: Ledger,
  { dryRun, insist = false }: { dryRun: boolean; insist?: boolean },
): Promise<Receipt> {
  const { channel, config } = run;
  const { now, sound, changed } = report;
  const layout = layOut(report, chatView(run, now));
  if (dryRun) return { delivery: "off", text: channel.render(layout), why: "Dry run: nothing was sent or saved." };
  if (report.observation.coverage === "pulse" && !sound) {
    return { delivery: "held", text: channel.render(layout), why: "Not sent: a pulse sends only what sounds." };
  }
  if (report.observation.coverage === "pulse" && Math.abs(now - lastUnconfirmed) < PAUSE_AFTER_UNCONFIRMED) {
    return { delivery: "held", text: channel.render(layout), why: "Not sent: the last message may have rung already." };
  }
  if (channel.name !== "terminal" && !insist && !isWithin(config.activeHours, run.now(), config.timezone)) {
    return { delivery: "held", text: channel.render(layout), why: "Not sent: it is outside the active hours." };
  }
  const isUnique = changed || report.gaps.length > 0;
  return channel.send({ layout, now, sound, changed, isUnique, insist, lastSent, quietMessage });
}

export function chatView({ channel, config }: Pick<Runtime, "channel" | "config">, now: number): View {
  const tappable = config.telegram.listen && channel.chat !== undefined;
  return { now, zone: config.timezone, tappable, brief: true, details: allowsDetails({ channel, config }) };
}

/** Whether log lines, comments and what an agent's tool was asked to do may go to the channel. */
export function allowsDetails({ channel, config }: Pick<Runtime, "channel" | "config">): boolean {
  return config.details ?? channel.isPrivate;
}
