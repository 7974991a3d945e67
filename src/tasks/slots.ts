import { Cron } from "croner";
import type { Config } from "../config/schema.ts";
import { DAY, MINUTE, SECOND } from "../system/duration.ts";
import { isWithin, localTime, type Zone } from "../system/time.ts";
import type { When } from "./when.ts";

/** Intervals count from a Monday, so that `every 1w` falls on one. */
const FIRST_MONDAY = Date.UTC(1970, 0, 5);
/** More than a day of beats at the shortest `every`. */
const MOST_BEATS_TRIED = 1500;

export type Rhythm = Pick<Config, "every" | "pulse" | "timezone" | "activeHours">;

/** The last slot at or before an instant, and the first one after it. */
interface Slots {
  latest: number;
  next: number;
}

/**
 * The slot that a beat or a pulse at `now` should run, if any. Those up to `doneUntil` have run, or are older than the
 * task. For `every heartbeat` each call is a slot, so a pulse must not ask.
 */
export function dueSlot(when: When, doneUntil: number, now: number, rhythm: Rhythm): number | null {
  if (isResting(when, now, rhythm)) return null;
  if (isEveryBeat(when)) return now;
  const { latest, next } = slotsAround(when, now, rhythm);
  if (latest <= doneUntil) return null;
  if (now - latest < (next - latest) / 2) return latest;
  // Where beats are far apart, even the first one after a slot can be past half the gap. It has missed nothing.
  return now - firstTickFrom(latest, rhythm.every) < rhythm.every / 2 ? latest : null;
}

/** The scheduled beat or pulse that will run the task next; null if none ever falls inside the active hours. */
export function nextRun(when: When, doneUntil: number, now: number, rhythm: Rhythm): number | null {
  const step = stepFor(when, rhythm);
  let beat = firstTickFrom(now, step);
  for (let tried = 0; tried < MOST_BEATS_TRIED; tried++) {
    if (dueSlot(when, doneUntil, beat, rhythm) !== null) return beat;
    const from = isResting(when, beat, rhythm) ? beat + 1 : slotsAround(when, beat, rhythm).next;
    if (from === Infinity) break;
    beat = firstTickFrom(from, step);
  }
  return null;
}

/** How often the tasks run on the busiest day of the coming week, near enough to warn by. */
export function mostRunsADay(schedules: When[], now: number, rhythm: Rhythm): number {
  const midnight = Date.parse(localTime(now, rhythm.timezone).date);
  const runsOn = (day: number) =>
    schedules.reduce((sum, when) => sum + runsOnDay(when, midnight + day * DAY, rhythm), 0);
  return Math.max(...Array.from({ length: 7 }, (_, day) => runsOn(day)));
}

export function isEveryBeat(when: When): boolean {
  return "every" in when && when.every === "beat";
}

/** `midnight` is on a wall clock that reads like UTC, so a day has 24 hours. */
function runsOnDay(when: When, midnight: number, rhythm: Rhythm): number {
  const step = stepFor(when, rhythm);
  if ("every" in when) {
    const { start = 0, end = 0 } = rhythm.activeHours ?? {};
    const awake = ((end - start) * MINUTE + DAY) % DAY || DAY;
    return Math.ceil(awake / Math.max(step, periodOf(when, rhythm)));
  }
  const cron = new Cron(when.cron, { utcOffset: 0, mode: "5-part" });
  const tickAfter = (instant: number) => Math.ceil(Number(cron.nextRun(new Date(instant)) ?? Infinity) / step) * step;
  let runs = 0;
  for (let tick = tickAfter(midnight - step); tick < midnight + DAY; tick = tickAfter(tick)) runs++;
  return runs;
}

/** The time between the calls that can run a task. Slots are whole minutes, so a shorter pulse gains nothing. */
function stepFor(when: When, { every, pulse = every }: Rhythm): number {
  return isEveryBeat(when) ? every : Math.min(every, Math.max(pulse, MINUTE));
}

function periodOf({ every }: Extract<When, { every: unknown }>, rhythm: Rhythm): number {
  return every === "beat" ? rhythm.every : every;
}

function isResting(when: When, instant: number, { activeHours, timezone }: Rhythm): boolean {
  return "every" in when && !isWithin(activeHours, instant, timezone);
}

/** The scheduler keeps the machine's time, whatever `timezone` says. */
function firstTickFrom(instant: number, step: number): number {
  return ticksAround(instant - 1, step, 0, undefined).next;
}

function slotsAround(when: When, instant: number, rhythm: Rhythm): Slots {
  const { activeHours, timezone } = rhythm;
  // Counted from midnight, `every 1d` would never fall inside most active hours.
  if ("every" in when)
    return ticksAround(instant, periodOf(when, rhythm), (activeHours?.start ?? 0) * MINUTE, timezone);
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
