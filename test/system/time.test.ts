import { expect, test } from "vitest";
import { parseHours } from "../../src/config/values.ts";
import { formatDuration, parseDuration } from "../../src/system/duration.ts";
import { oneLine, shorten } from "../../src/system/text.ts";
import { isWithin, localTime } from "../../src/system/time.ts";

test.each([
  ["the start is inside", "08:00-22:00", "Europe/Oslo", "2027-01-10T07:00:00Z", true],
  ["a second before is not", "08:00-22:00", "Europe/Oslo", "2027-01-10T06:59:59Z", false],
  ["the end is outside", "08:00-22:00", "Europe/Oslo", "2027-01-10T21:00:00Z", false],
  ["the morning after clocks go forward", "08:00-22:00", "Europe/Oslo", "2027-03-28T06:00:00Z", true],
  ["the morning after clocks go back", "08:00-22:00", "Europe/Oslo", "2027-10-31T06:00:00Z", false],
  ["a start in the skipped hour", "02:30-09:00", "Europe/Oslo", "2027-03-28T01:00:00Z", true],
  ["midnight, in hours that pass it", "22:00-06:00", "Asia/Kathmandu", "2027-01-10T18:15:00Z", true],
  ["noon, in hours that pass midnight", "22:00-06:00", "Asia/Kathmandu", "2027-01-10T06:15:00Z", false],
])("active hours: %s", (_, hours, zone, instant, inside) => {
  expect(isWithin(parseHours(hours), Date.parse(instant), zone)).toBe(inside);
});

test("local time follows the zone over the date line", () => {
  expect(localTime(Date.parse("2027-01-31T10:05:00Z"), "Pacific/Kiritimati")).toEqual({
    date: "2027-02-01",
    clock: "00:05",
    weekday: "Mon",
    minuteOfDay: 5,
  });
});

test.each([
  ["90s", "1 min"],
  ["1h30m", "90 min"],
  ["1H", "1 h"],
  ["1.5 days", "36 h"],
  ["1w", "7 d"],
])("the duration %s", (text, shown) => expect(formatDuration(parseDuration(text))).toBe(shown));

test.each(["30", "abc 5m", "-5m", "5 months", ""])("%j is no duration", (text) =>
  expect(parseDuration(text)).toBeNull(),
);

test("other people's text loses what a terminal would act on, and keeps its emoji whole", () => {
  expect(oneLine("a\x1b[31m\r\n\u202eb\x9b \ud83d 👩‍💻")).toBe("a[31m b 👩‍💻");
  expect(shorten("ab👩‍💻cdef", 6)).toBe("ab…");
});
