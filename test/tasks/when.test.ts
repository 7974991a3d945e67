import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isWithin } from "../../src/system/time.ts";
import { dueSlot, mostRunsADay, nextRun } from "../../src/tasks/slots.ts";
import { parseWhen } from "../../src/tasks/when.ts";
import { DAY, HOUR, MINUTE } from "../support/index.ts";

const at = (time) => Date.parse(`${time}Z`);
const stamp = (instant) => new Date(instant).toISOString().slice(5, 16);
const hours = (start, end) => ({ start: start * 60, end: end * 60 });
const rhythmOf = (changes = {}) => ({ every: 30 * MINUTE, timezone: "UTC", activeHours: undefined, ...changes });

/** The beats from `from` up to `to` that run a task which was written just before them. */
function runs(text, from, to, rhythm) {
  const ran = [];
  let doneUntil = from - 1;
  for (let beat = from; beat < to; beat += rhythm.every) {
    const slot = dueSlot(parseWhen(text), doneUntil, beat + 400, rhythm);
    if (slot === null) continue;
    doneUntil = slot;
    ran.push(beat);
  }
  return ran;
}

describe("reading", () => {
  test.each([
    ["every 2h", { every: 2 * HOUR }],
    ["Every  90 Minutes", { every: 90 * MINUTE }],
    ["every hour", { every: HOUR }],
    ["hourly", { every: HOUR }],
    ["every day", { every: DAY }],
    ["daily at 7pm", { cron: "0 19 * * *" }],
    ["Every day at 7:30 P.M.", { cron: "30 19 * * *" }],
    ["daily 19.05", { cron: "5 19 * * *" }],
    ["daily at 12am", { cron: "0 0 * * *" }],
    ["daily at 12pm", { cron: "0 12 * * *" }],
    ["daily at 19", { cron: "0 19 * * *" }],
    ["weekdays at 9:00", { cron: "0 9 * * 1-5" }],
    ["weekends at noon", { cron: "0 12 * * 0,6" }],
    ["monday at 9am", { cron: "0 9 * * 1" }],
    ["on Tuesdays, Thurs and Sat at midnight", { cron: "0 0 * * 2,4,6" }],
    ["fri–mon at 08:00", { cron: "0 8 * * 5,6,0,1" }],
    ["*/15  9-17 * * MON-FRI", { cron: "*/15 9-17 * * mon-fri" }],
    ["Every heartbeat", { every: "beat" }],
    ["on each heartbeat tick (~30 min)", { every: "beat" }],
    ["every evening at 7pm", { cron: "0 19 * * *" }],
    ["every evening at 7:30", { cron: "30 19 * * *" }],
    ["every morning at 8", { cron: "0 8 * * *" }],
    ["nightly at 2", { cron: "0 2 * * *" }],
    ["every night at 11", { cron: "0 23 * * *" }],
    ["weekday mornings at 9", { cron: "0 9 * * 1-5" }],
    ["each Friday afternoon at 4", { cron: "0 16 * * 5" }],
    ["weekly on Sunday at 6pm", { cron: "0 18 * * 0" }],
    ["7:30 p.m. every day", { cron: "30 19 * * *" }],
    ["0 9 * * 1-5  # weekdays", { cron: "0 9 * * 1-5" }],
    ["`0 9 * * *` (every day at 9:00)", { cron: "0 9 * * *" }],
    ['"0 18 * * 6" — Saturday evening', { cron: "0 18 * * 6" }],
    ["0 9 * * 1#2 # the second Monday", { cron: "0 9 * * 1#2" }],
    ["every 2h # for now", { every: 2 * HOUR }],
  ])("%s", (text, when) => {
    expect(parseWhen(text)).toEqual(when);
  });

  test.each([
    ["", "every 2h"],
    ["sometimes", "every 2h"],
    ["daily", "daily at 7pm"],
    ["every 30", "every 2h"],
    ["every 10s", "every 30m"],
    ["every 0m", "every 30m"],
    ["every month", "every 2h"],
    ["daily at 7", "7am or 7pm"],
    ["daily at 25:00", "daily at 7pm"],
    ["daily at 13pm", "daily at 7pm"],
    ["daily at 9:75", "daily at 7pm"],
    ["daily at 9am and 5pm", "five cron fields"],
    ["someday at 9am", "monday at 9am"],
    ["every evening", "daily at 7pm"],
    ["every 2h (weekdays only)", "every 2h"],
    ["every heartbeat (only on weekdays)", "every 2h"],
    ["daily at 9am UTC", "every 2h"],
    ["99 * * * *", "minute, hour"],
    ["0 0 31 2 *", "minute, hour"],
    ["0 0 9 * * *", "five cron fields"],
  ])("refuses %j", (text, mend) => {
    expect(parseWhen(text).mend).toContain(mend);
  });

  test("a time reads the same however it is spelled", () => {
    const days = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
    const spelling = fc.record({
      day: fc.nat(6),
      hour: fc.nat(23),
      minute: fc.nat(59),
      short: fc.boolean(),
      twelveHours: fc.boolean(),
      loud: fc.boolean(),
      space: fc.constantFrom(" ", "  ", "\t", "\u00a0"),
    });
    const property = fc.property(spelling, ({ day, hour, minute, short, twelveHours, loud, space }) => {
      const minutes = String(minute).padStart(2, "0");
      const time = twelveHours ? `${hour % 12 || 12}:${minutes} ${hour < 12 ? "am" : "pm"}` : `${hour}:${minutes}`;
      const text = ` ${short ? days[day].slice(0, 3) : days[day]} at ${time} `.replaceAll(" ", space);
      expect(parseWhen(loud ? text.toUpperCase() : text)).toEqual({ cron: `${minute} ${hour} * * ${day}` });
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("any text is refused with a mend, or is a schedule that comes", () => {
    const words = "every daily at on and to mon fri weekdays 7 7pm 9:00 24:00 2h 1.5h 0 * */5 1-5 31 L 1#2 , - noon";
    const word = fc.constantFrom(...words.split(" "));
    const field = fc.constantFrom(..."* * * 0 1 2 30 */5 1-5 5-1 L 1#2 ? 0:0 mon".split(" "));
    const text = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.array(word, { minLength: 2, maxLength: 4 }).map((all) => all.join(" ")),
      fc.array(field, { minLength: 5, maxLength: 5 }).map((all) => all.join(" ")),
    );
    const now = at("2027-03-01T09:10");
    const property = fc.property(text, (written) => {
      const when = parseWhen(written);
      if ("problem" in when) expect(when.mend).toMatch(/\.$/);
      else expect(nextRun(when, now, now, rhythmOf())).toBeGreaterThan(now);
    });
    fc.assert(property, { seed: 2, numRuns: 1500 });
  });
});

describe("slots", () => {
  const oslo = { timezone: "Europe/Oslo" };
  test.each([
    ["the first beat after the slot", "daily at 19:10", {}, "03-01", ["03-01T19:30", "03-02T19:30"]],
    ["the configured zone", "daily at 7pm", oslo, "03-01", ["03-01T18:00", "03-02T18:00"]],
    ["a time that spring skips", "daily at 2:30", oslo, "03-27", ["03-27T01:30", "03-28T01:00"]],
    ["a time that autumn repeats", "daily at 2:30", oslo, "10-30", ["10-30T00:30", "10-31T00:30"]],
    ["a day of 23 hours", "every 1d", oslo, "03-27", ["03-27T23:00", "03-28T22:00"]],
    ["a day of 25 hours", "every 1d", oslo, "10-30", ["10-30T22:00", "10-31T23:00"]],
    ["a week from Monday", "every 1w", {}, "02-28", ["03-01T00:00"]],
    ["own time outside active hours", "monday at 3am", { activeHours: hours(8, 22) }, "03-01", ["03-01T03:00"]],
    ["a day from active hours", "every 1d", { activeHours: hours(13, 22) }, "03-01", ["03-01T13:00", "03-02T13:00"]],
    [
      "an interval inside active hours",
      "every 6h",
      { activeHours: hours(9, 21) },
      "03-01",
      ["03-01T09:00", "03-01T15:00", "03-02T09:00", "03-02T15:00"],
    ],
    ["beats far apart", "daily at 1:00", { every: DAY }, "03-01", ["03-02T00:00"]],
  ])("%s", (_, text, rhythm, day, expected) => {
    const from = at(`2027-${day}T00:00`);
    expect(runs(text, from, from + 2 * DAY, rhythmOf(rhythm)).map(stamp)).toEqual(expected);
  });

  test.each([
    ["daily at 19:00", "03-02T06:59", "03-01T19:00"],
    ["daily at 19:00", "03-02T07:00", null],
    ["every 2h", "03-01T10:59", "03-01T10:00"],
    ["every 2h", "03-01T11:00", null],
    ["weekdays at 9:00", "03-06T20:00", "03-05T09:00"],
  ])("%s, on waking at %s, runs the slot of %s", (text, now, slot) => {
    expect(dueSlot(parseWhen(text), 0, at(`2027-${now}`), rhythmOf())).toBe(slot && at(`2027-${slot}`));
  });

  test.each([
    ["daily at 9:15", undefined, "03-01T09:30"],
    ["daily at 9:15", MINUTE, "03-01T09:15"],
    ["daily at 9:15", 10_000, "03-01T09:15"],
    ["daily at 9:12", 5 * MINUTE, "03-01T09:15"],
    ["every heartbeat", MINUTE, "03-01T09:30"],
  ])("%s, with a pulse of %s ms, runs next at %s", (text, pulse, expected) => {
    const now = at("2027-03-01T09:10:20");
    expect(stamp(nextRun(parseWhen(text), now, now, rhythmOf({ pulse })))).toBe(expected);
  });

  test.each([
    [["every heartbeat"], { pulse: MINUTE }, 48],
    [["every 5m"], {}, 48],
    [["every 5m"], { pulse: MINUTE }, 288],
    [["every 2h", "daily at 23:59"], { activeHours: hours(22, 6) }, 5],
    [["*/10 9-10 * * *"], { pulse: MINUTE }, 12],
    [["monday at 9am", "tuesday at 9am", "tuesday at 5pm"], {}, 2],
    [[], {}, 0],
  ])("the busiest day of %j with %j has %i runs", (texts, rhythm, runs) => {
    expect(mostRunsADay(texts.map(parseWhen), at("2027-03-01T09:00"), rhythmOf(rhythm))).toBe(runs);
  });

  test("a task that no beat can run has no next run", () => {
    const rhythm = rhythmOf({ every: 6 * HOUR, activeHours: hours(19, 23) });
    expect(nextRun(parseWhen("every 2h"), 0, at("2027-03-01T09:00"), rhythm)).toBeNull();
  });

  test("the next run is the beat that really runs it, and intervals keep to active hours", () => {
    const property = fc.property(
      fc.constantFrom("every 20m", "every 2h", "every 5h", "every 1d", "daily at 2:30", "daily at 23:59", "7 * * * *"),
      fc.record({
        every: fc.constantFrom(30 * MINUTE, HOUR, 2 * HOUR),
        timezone: fc.constantFrom("Europe/Oslo", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"),
        activeHours: fc.constantFrom(undefined, hours(8, 22), hours(22, 6)),
      }),
      fc.constantFrom("03-27", "04-03", "09-04", "10-02", "10-30"),
      (text, rhythm, day) => {
        const from = at(`2027-${day}T00:00`);
        const ran = runs(text, from, from + 2 * DAY, rhythm);
        expect(nextRun(parseWhen(text), from - 1, from, rhythm)).toBe(ran[0]);
        if (!text.startsWith("every")) return;
        expect(ran.filter((beat) => !isWithin(rhythm.activeHours, beat, rhythm.timezone))).toEqual([]);
      },
    );
    fc.assert(property, { seed: 3, numRuns: 40 });
  });
});
