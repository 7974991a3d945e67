import { join } from "node:path";
import { lastGoodConfig, loadLastGood } from "../../config/last-good.ts";
import { loadConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { forChannel } from "../../ledger/acknowledge.ts";
import { isLate } from "../../ledger/history.ts";
import { loadLedger } from "../../ledger/store.ts";
import { type BeatJson, beatJson } from "../../report/json.ts";
import { type Layout, layOut } from "../../report/layout.ts";
import { MINUTE } from "../../system/duration.ts";
import { UserError } from "../../system/errors.ts";
import { takeLock } from "../../system/lock.ts";
import type { Context } from "../context.ts";
import { type Runtime, withRuntime } from "../runtime.ts";
import { deliver } from "./deliver.ts";
import { followUp } from "./follow-up.ts";
import { blind, gatheringDeadline, look } from "./look.ts";
import { waitForNetwork } from "./network.ts";
import { recordDelivery, recordSight } from "./record.ts";

export interface BeatOptions {
  /** As typed; none means the configured ones. */
  repos: string[];
  dryRun: boolean;
  /** Send whatever the active hours and the report mode say. */
  insist?: boolean;
}

export interface Outcome {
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

/** Runs one beat, or gives null while another is running. The caller prints the outcome. */
export async function runBeat(context: Context, options: BeatOptions): Promise<Outcome | null> {
  const { config, fault } = readSetup(context, options);
  const release = options.dryRun ? () => {} : await lock(context, config);
  if (!release) return null;
  try {
    return await withRuntime(context, config, (run) => beat(run, options, fault));
  } finally {
    release();
  }
}

async function beat(run: Runtime, options: BeatOptions, setupFault: unknown): Promise<Outcome> {
  const now = run.now();
  const stop = gatheringDeadline(run.config.timeout);
  const stored = loadLedger(run.home);
  const before = run.channel.name === "terminal" ? stored : forChannel(stored);
  if (!run.observer.isPerson && isLate(before, run.config.every, now)) await waitForNetwork(run);
  if (!options.dryRun) run.channel.chat?.bot.connectEarly();

  const sight = setupFault ? blind(run, setupFault) : await look(run, before, { ...options, stop });
  const { ledger, report } = recordSight(run, before, sight, now, options.dryRun);
  const receipt = await deliver(run, report, ledger, options);
  if (!options.dryRun) {
    recordDelivery(run, ledger, report, receipt);
    await followUp(run, sight, report, receipt);
  }
  return {
    json: beatJson(report, receipt.delivery, receipt.text, { untrusted: run.observer.isPerson }),
    layout: layOut(report, {
      now,
      zone: run.config.timezone,
      tappable: false,
      brief: false,
      details: run.observer.isPerson || "trusted",
    }),
    changed: report.changed,
    unsent: receipt.delivery === "sent" ? null : receipt.why,
    fault: sight.fault,
  };
}

/** A broken config is reported like anything else, at the hours and in the place of the last one that worked. */
function readSetup({ home, secrets, observer }: Context, { repos }: BeatOptions): { config: Config; fault: unknown } {
  try {
    const config = loadConfig(home);
    // A scheduled beat must not turn to whatever clone it starts in, and call that all clear.
    if (!config.repos && repos.length === 0 && !observer.isPerson && loadLastGood(home)) {
      throw new UserError(`${home.config} is gone.`, { mend: "Put it back, or run: heartbeat init" });
    }
    return { config, fault: secrets.fault };
  } catch (fault) {
    return { config: { ...lastGoodConfig(home), model: undefined }, fault };
  }
}

/** Where no lock can be written the beat runs without one: an alert twice is better than none. */
function lock({ home }: Context, config: Config): Promise<(() => void) | null> {
  return takeLock(join(home.state, "lock"), config.timeout + MINUTE).catch(() => () => {});
}
