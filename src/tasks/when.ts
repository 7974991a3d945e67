import { Cron } from "croner";
import { DAY, MINUTE, parseDuration } from "../system/duration.ts";

const DAY_NAMES = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const DAY_GROUPS = new Map([
  ["daily", "*"],
  ["day", "*"],
  ["everyday", "*"],
  ["weekday", "1-5"],
  ["weekend", "0,6"],
]);
const NAMED_TIMES = new Map([
  ["noon", "12:00"],
  ["midnight", "00:00"],
]);
const DAYS_AND_TIME =
  /^(?:weekly,? )?(?:every |each |on )?(?<days>[a-z][a-z,&\- ]*?),? (?:at |@ ?)?(?<time>\d.*|noon|midnight)$/;
const TIME_THEN_DAYS = /^(?:at )?(\d[\d:.]*(?: ?[ap]\.?m\.?)?|noon|midnight),? ([a-z].*)$/;
const PART_OF_DAY = /^(?<days>.*?) ?(?<part>morning|afternoon|evening|night)(?:s|ly)?$/;
const EVERY_BEAT =
  /^(?:on )?(?:every|each) (?:heart ?)?beat(?: (?:tick|cycle|poll|run))?(?: \((?:~|about |every )*\d+ ?[a-z]+\))?$/;
/** After other schedules, words in brackets may be a condition, which must not be passed over. */
const REMARK = / (?:\(|-+ |\/\/|→).*/;
const TIME = /^(?<hour>\d{1,2})(?:[:.](?<minute>[0-5]\d))? ?(?:(?<half>[ap])\.?m)?$/;
const CRON_FIELDS = /^[\d*]\S*( \S+){4}$/;
const LONGEST_TEXT = 200;
const EXAMPLES = "Write it like every 2h, daily at 7pm, weekdays at 9:00, monday at 9am, or five cron fields.";

/** An interval in milliseconds, each whole beat, or times of the task's own as five cron fields. */
export type When = { every: number | "beat" } | { cron: string };

export interface Unreadable {
  /** Follows the quoted text: `is not a schedule`. */
  problem: string;
  mend: string;
}

const NOT_A_SCHEDULE: Unreadable = { problem: "is not a schedule", mend: EXAMPLES };

/** Reads the value of a `when:` line. */
export function parseWhen(written: string): When | Unreadable {
  if (written.length > LONGEST_TEXT) return NOT_A_SCHEDULE;
  const tidy = written
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/[–—]/g, "-")
    .replace(/["'`“”‘’]/g, "");
  const text = tidy.replace(/ #.*/, "").trim().replace(/\.$/, "");
  const withoutRemark = text.replace(REMARK, "").replace(/^cron:? /, "");
  if (EVERY_BEAT.test(text)) return { every: "beat" };
  const timed = parseInterval(text) ?? parseDaysAndTime(text.replace(TIME_THEN_DAYS, "$2 at $1").replace(/\.$/, ""));
  return "problem" in timed && CRON_FIELDS.test(withoutRemark) ? parseCron(withoutRemark) : timed;
}

function parseInterval(text: string): When | Unreadable | null {
  const span = text === "hourly" ? "1h" : /^every (.+)/.exec(text)?.[1];
  const every = span ? (parseDuration(span) ?? (/^[a-z]+$/.test(span) ? parseDuration(`1 ${span}`) : null)) : null;
  if (every === null) return null;
  if (every >= MINUTE && every <= 366 * DAY && every % MINUTE === 0) return { every };
  return { problem: "is not whole minutes from 1m to 366d", mend: "Write it like every 30m or every 2h." };
}

function parseDaysAndTime(text: string): When | Unreadable {
  const { days: written = "", time = "" } = DAYS_AND_TIME.exec(text)?.groups ?? {};
  const { days = written, part } = PART_OF_DAY.exec(written)?.groups ?? {};
  const weekdays = (days || "daily").split(/ ?(?:,(?: and)?|&| and) ?/).map(parseDays);
  const { hour, minute, half: writtenHalf } = TIME.exec(NAMED_TIMES.get(time) ?? time)?.groups ?? {};
  if (!hour || weekdays.includes(null)) return NOT_A_SCHEDULE;

  const number = Number(hour);
  const onClockFace = number >= 1 && number <= 12;
  const half = writtenHalf ?? (part && onClockFace ? halfOf(part, number) : undefined);
  if (half ? !onClockFace : number > 23) return NOT_A_SCHEDULE;
  if (onClockFace && !half && !minute && !hour.startsWith("0")) {
    return { problem: "could be morning or evening", mend: `Write ${hour}am or ${hour}pm.` };
  }
  const hourOfDay = half ? (number % 12) + (half === "p" ? 12 : 0) : number;
  return { cron: `${Number(minute ?? 0)} ${hourOfDay} * * ${weekdays.includes("*") ? "*" : weekdays.join(",")}` };
}

/** `every evening at 7` is 7pm, and `every night at 2` is 2am. */
function halfOf(partOfDay: string, hour: number): string {
  return partOfDay === "morning" || (partOfDay === "night" && hour % 12 < 6) ? "a" : "p";
}

/** `weekdays`, `mondays`, `tue` or `fri-mon` as cron's day of the week. */
function parseDays(text: string): string | null {
  const group = DAY_GROUPS.get(text.replace(/s$/, ""));
  if (group) return group;
  const [first = -1, last = first, ...rest] = text.split(/ ?- ?| to /).map(dayNumber);
  if (first < 0 || last < 0 || rest.length > 0) return null;
  const length = ((last - first + 7) % 7) + 1;
  return Array.from({ length }, (_, step) => (first + step) % 7).join(",");
}

function dayNumber(word: string): number {
  const start = word.replace(/s$/, "");
  return start.length < 3 ? -1 : DAY_NAMES.findIndex((name) => name.startsWith(start));
}

function parseCron(cron: string): When | Unreadable {
  const mend = "Cron's fields are minute, hour, day, month and weekday, like 0 9 * * 1-5.";
  try {
    return new Cron(cron, { mode: "5-part" }).nextRun() ? { cron } : { problem: "names a day that never comes", mend };
  } catch {
    return { ...NOT_A_SCHEDULE, mend: /^[\d*,/-]+ [\d*]/.test(cron) ? mend : EXAMPLES };
  }
}
