import type { Config } from "../../config/schema.ts";
import { digestOf } from "../../ledger/history.ts";
import { loadLedger } from "../../ledger/store.ts";
import { EVERYTHING } from "../../ledger/types.ts";
import { MINUTE } from "../../system/duration.ts";
import { anySignal } from "../../system/signals.ts";
import { type BeatResult, conclude, ledgerFor, runBeat } from "../beat/beat.ts";
import { blind, gatheringDeadline, look } from "../beat/look.ts";
import { alone, readSetup } from "../beat/setup.ts";
import type { Context } from "../context.ts";
import { checkChanges } from "./changes.ts";
import { canSave } from "./state.ts";

export interface PulseOptions {
  /** The time between pulses, where the config names none. */
  every?: number;
  /** Something happened on this machine or in the chat, and GitHub's turn has not come. */
  isLocal?: boolean;
  dryRun?: boolean;
  stop?: AbortSignal;
}

/** A whole beat if one is due, else a pulse. Null where it did nothing, as while another is running. */
export async function runPulse(caller: Context, options: PulseOptions = {}): Promise<BeatResult | null> {
  // Even on a terminal, pulses run with nobody watching.
  const context = { ...caller, observer: { ...caller.observer, isPerson: false, progress() {} } };
  const { config, fault } = readSetup(context, []);
  const { dryRun = false, isLocal = false, stop } = options;
  const interval = config.pulse ?? options.every ?? MINUTE;
  const beatOptions = { repos: [], dryRun, stop, hasPulses: true };
  if (!dryRun && !canSave(context.home)) {
    // With no memory, each pulse would send the same news again. The clock alone picks the beats.
    return !isLocal && context.now() % config.every < interval ? runBeat(context, beatOptions) : null;
  }
  if (isBeatDue(context, config, interval)) return runBeat(context, beatOptions);

  return alone(context, config, { ...beatOptions, isPulse: true }, async (run) => {
    const now = run.now();
    const before = ledgerFor(run);
    const looking = {
      ...beatOptions,
      interval,
      isLocal,
      stop: anySignal(run.signal, gatheringDeadline(config.timeout)),
    };
    const seen = fault ? blind(run, fault) : await look(run, before, looking, () => checkChanges(run, before, looking));
    // What stopped the last whole beat stands until another has run.
    const inspections = seen.observation.inspections.filter(
      ({ part, unchecked }) => part !== EVERYTHING.part || unchecked,
    );
    const observation = { ...seen.observation, inspections, coverage: "pulse" as const };
    return conclude(run, before, { ...seen, observation }, now, beatOptions);
  });
}

/**
 * By the time since the last, so that a sleep, daylight saving or a clock that was set either way gives one beat.
 * A change to `repos` gives one too.
 */
function isBeatDue({ home, now }: Context, { every, repos }: Config, interval: number): boolean {
  const last = loadLedger(home).beats.at(-1);
  if (!last || last.at > now() + MINUTE || now() - last.at >= every - Math.min(interval, every) / 2) return true;
  return repos !== undefined && last.watched !== digestOf(repos);
}
