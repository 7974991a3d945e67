import { crc32 } from "node:zlib";
import { DAY, HOUR, MINUTE } from "../system/duration.ts";
import type { BeatRecord, Ledger } from "./ledger.ts";

const MOST_GAPS = 50;

/** Whether the last beat is longer ago than the schedule allows, as after sleep. */
export function isLate(ledger: Ledger, every: number, now: number): boolean {
  const last = ledger.beats.at(-1);
  return last !== undefined && now - last.at > every + MINUTE;
}

/** Whether a beat was missed, and is not merely late. */
export function hasGap(ledger: Ledger, every: number, now: number): boolean {
  return isLate(ledger, every * 1.5, now);
}

/** Notes the time in which beats were missed, if any were, for the next message. */
export function noteGap(ledger: Ledger, every: number, now: number): Ledger {
  const last = ledger.beats.at(-1);
  if (!last || !hasGap(ledger, every, now)) return ledger;
  return { ...ledger, gaps: [...ledger.gaps, { from: last.at + every, to: now }].slice(-MOST_GAPS) };
}

/** Adds a beat, or replaces the record of the same one. Beats "in the future" are from before the clock was set. */
export function recordBeat(ledger: Ledger, beat: BeatRecord): Ledger {
  const earlier = ledger.beats.filter(({ at }) => at < beat.at && beat.at - at <= DAY + HOUR);
  return { ...ledger, beats: [...earlier, beat] };
}

/** Stands for the config's `repos` in the record of a beat. */
export function digestOf(patterns: string[] | undefined): number | undefined {
  return patterns && crc32(patterns.join());
}
