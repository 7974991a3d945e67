import type { Receipt } from "../../channels/types.ts";
import { forChannel } from "../../ledger/acknowledge.ts";
import { isLate } from "../../ledger/history.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Report } from "../../ledger/report.ts";
import { loadLedger } from "../../ledger/store.ts";
import { type BeatJson, beatJson } from "../../report/json.ts";
import { type Layout, layOut } from "../../report/layout.ts";
import { anySignal } from "../../system/signals.ts";
import type { Context } from "../context.ts";
import type { Runtime } from "../runtime.ts";
import { chatView, deliver } from "./deliver.ts";
import { followUp } from "./follow-up.ts";
import { blind, gatheringDeadline, type Look, look } from "./look.ts";
import { waitForNetwork } from "./network.ts";
import { recordDelivery, recordLook } from "./record.ts";
import { alone, readSetup } from "./setup.ts";

export interface BeatOptions {
  /** As typed; none means the configured ones. */
  repos: string[];
  dryRun: boolean;
  /** Send whatever the active hours and the report mode say. */
  insist?: boolean;
  /** Ends it at once, with nothing sent. */
  stop?: AbortSignal;
  /** Pulses will follow, whatever the config says. */
  hasPulses?: boolean;
}

export interface BeatResult {
  json: BeatJson;
  /** The whole report, for a terminal. */
  layout: Layout;
  /** Whether it says anything that the last one did not. */
  changed: boolean;
  /** Why the message was not sent, where it was not. */
  unsent: string | null;
  /** What stopped the beat from checking anything, such as a broken config. */
  fault: unknown;
}

/** Runs one beat, or gives null while another is running. */
export function runBeat(context: Context, options: BeatOptions): Promise<BeatResult | null> {
  const { config, fault } = readSetup(context, options.repos);
  return alone(context, config, options, async (run) => {
    const now = run.now();
    const stop = anySignal(run.signal, gatheringDeadline(config.timeout));
    const before = ledgerFor(run);
    if (!run.observer.isPerson && isLate(before, config.every, now)) await waitForNetwork(run);
    if (!options.dryRun) run.channel.chat?.bot.connectEarly();
    const seen = fault ? blind(run, fault) : await look(run, before, { ...options, stop });
    return conclude(run, before, seen, now, options);
  });
}

/** The second half of a beat or a pulse: record what was seen, deliver, record what was told, follow up. */
export async function conclude(run: Runtime, before: Ledger, seen: Look, now: number, options: BeatOptions) {
  options.stop?.throwIfAborted();
  const { ledger, report } = await recordLook(run, before, seen, now, options.dryRun);
  const receipt = await deliver(run, report, ledger, options);
  if (!options.dryRun)
    await followUp(run, recordDelivery(run, ledger, report, receipt), seen, report, receipt, options);
  return resultOf(run, report, receipt, seen.fault);
}

export function ledgerFor({ home, channel }: Pick<Runtime, "home" | "channel">): Ledger {
  const stored = loadLedger(home);
  return channel.name === "terminal" ? stored : forChannel(stored);
}

function resultOf(run: Runtime, report: Report, receipt: Receipt, fault: unknown): BeatResult {
  const { config, observer, channel } = run;
  const { isPerson } = observer;
  const view = { now: report.now, zone: config.timezone, tappable: false, brief: false };
  // An agent may read the JSON, so its copy of the message goes without a stranger's log lines.
  const chat = chatView(run, report.now);
  const mustHide = !isPerson && chat.details && report.findings.some(({ finding }) => finding.target.byStranger);
  const message = mustHide ? channel.render(layOut(report, { ...chat, details: "trusted" })) : receipt.text;
  return {
    json: beatJson(report, receipt.delivery, message, { untrusted: isPerson }),
    layout: layOut(report, { ...view, details: isPerson || "trusted" }),
    changed: report.changed,
    unsent: receipt.delivery === "sent" ? null : receipt.why,
    fault,
  };
}
