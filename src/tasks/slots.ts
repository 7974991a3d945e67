import { Cron } from "croner";
import type { Config } from "../config/schema.ts";
import { DAY, MINUTE, SECOND } from "../system/duration.ts";
import { isWithin, localTime, type Zone } from "../system/time.ts";
import type { When } from "./when.ts";

/** Intervals count from a Monday, so that `every 1w` falls on one. */
const FIRST_MONDAY = Date.UTC(1970, 0, 5);
/** More than a day of beats at the shortest `every`. */
const MOST_BEATS_TRIED = 1500;

export type Rhythm = Pick<Config, "every" | "timezone" | "activeHours">;

/** The last slot at or before an instant, and the first one after it. */
interface Slots {
  latest: number;
  next: number;
}

/** The slot that a beat at `now` should run, if any. Those up to `doneUntil` have run, or are older than the task. */
export function dueSlot(when: When, doneUntil: number, now: number, rhythm: Rhythm): number | null {
  if (isResting(when, now, rhythm)) return null;
  const { latest, next } = slotsAround(when, now, rhythm);
  if (latest <= doneUntil) return null;
  if (now - latest < (next - latest) / 2) return latest;
  // Where beats are far apart, even the first one after a slot can be past half the gap. It has missed nothing.
  return now - firstBeatFrom(latest, rhythm) < rhythm.every / 2 ? latest : null;
}

/** The scheduled beat that will run the task next; null if none ever falls inside the active hours. */
export function nextRun(when: When, doneUntil: number, now: number, rhythm: Rhythm): number | null {
  let beat = firstBeatFrom(now, rhythm);
  for (let tried = 0; tried < MOST_BEATS_TRIED; tried++) {
    if (dueSlot(when, doneUntil, beat, rhythm) !== null) return beat;
    const from = isResting(when, beat, rhythm) ? beat + 1 : slotsAround(when, beat, rhythm).next;
    if (from === Infinity) break;
    beat = firstBeatFrom(from, rhythm);
  }
  return null;
}

function isResting(when: When, instant: number, { activeHours, timezone }: Rhythm): boolean {
  return "every" in when && !isWithin(activeHours, instant, timezone);
}

/** The scheduler keeps the machine's time, whatever `timezone` says. */
function firstBeatFrom(instant: number, { every }: Rhythm): number {
  return ticksAround(instant - 1, every, 0, undefined).next;
}

function slotsAround(when: When, instant: number, { activeHours, timezone }: Rhythm): Slots {
  // Counted from midnight, `every 1d` would never fall inside most active hours.
  if ("every" in when) return ticksAround(instant, when.every, (activeHours?.start ?? 0) * MINUTE, timezone);
  const cron = new Cron(when.cron, { timezone, mode: "5-part", fixedTimeRule: "no-wildcard" });
  const second = instant - (instant % SECOND);
  return {
    latest: cron.previousRuns(1, new Date(second + SECOND))[0]?.getTime() ?? -Infinity,
    next: cron.nextRun(new Date(second))?.getTime() ?? Infinity,
  };
}

/** Ticks `period` apart on the zone's wall clock, one of which falls `start` after midnight. */
function ticksAround(instant: number, period: number, start: number, zone: Zone): Slots {
  const origin = FIRST_MONDAY + start;
  const tick = (index: number) => instantOf(origin + index * period, zone);
  let index = Math.floor((instant + offsetAt(instant, zone) - origin) / period);
  while (tick(index) > instant) index--;
  while (tick(index + 1) <= instant) index++;
  return { latest: tick(index), next: tick(index + 1) };
}

/** A wall-clock time that comes twice counts the first time, and one that is skipped comes that much later. */
function instantOf(wallClock: number, zone: Zone): number {
  const byOldOffset = wallClock - offsetAt(wallClock - DAY, zone);
  const offset = offsetAt(byOldOffset, zone);
  return offsetAt(wallClock - offset, zone) === offset ? wallClock - offset : byOldOffset;
}

function offsetAt(instant: number, zone: Zone): number {
  const { date, clock } = localTime(instant, zone);
  return Date.parse(`${date}T${clock}Z`) - (instant - (instant % MINUTE));
}
