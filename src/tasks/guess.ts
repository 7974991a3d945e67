import { parseWhen } from "./when.ts";

const BEAT = /\b(?:every|each|per) (?:heart ?)?beat\b|\bevery (?:tick|cycle|poll)\b|每次心跳/;
const SPAN = /\b(?:every|each) ~?(\d+)(?: ?[-–] ?\d+)? ?(m|h|d|w)(?:ins?|inutes?|rs?|ours?|ays?|eeks?)?\b/;
const CHINESE_SPAN = /每 ?(\d+) ?(分钟|小时|天)/;
const CHINESE_UNITS: Record<string, string> = { 分钟: "m", 小时: "h", 天: "d" };
const CRON = /(?<![\w*])[\d*][\d*,/-]* [\d*][\d*,/-]*(?: [\d*][\d*,/-]*){2} [\w*,-]+/;
const CLOCK = /\b\d{1,2}(?::\d\d)? ?[ap]m\b|\b\d{1,2}:\d\d\b|\bnoon\b|\bmidnight\b/;
const DAYS = /\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|week)days?|weekends?)\b/;
const HOURLY = /\bhourly\b|\b(?:every|each) hour\b|每小时/;
const DAILY = /\bdaily\b|\b(?:every|each|per|a) day\b|\bmornings?\b|每[天日]/;
const EVENING = /\b(?:evenings?|nightly|(?:every|each) night|end of day)\b|每晚/;
const WEEKLY = /\bweekly\b|\b(?:every|each|per|a) week\b|每周/;
const MONTHLY = /\bmonthly\b|\b(?:every|each|per|a) month\b|每月/;
const OPENS_WITH_TIME =
  /^(?:(?:on )?(?:every|each|once)\b|(?:hour|dai|night|week|month)ly\b[^:]{0,30}:|(?:at )?\d{1,2}(?::\d\d| ?[ap]m)|每)/i;

/** The `when:` value nearest to a schedule in free words, or null if they name none. It is only ever suggested. */
export function guessWhen(words: string): string | null {
  const text = words.slice(0, 200).toLowerCase().trim();
  const [, count, unit = ""] = SPAN.exec(text) ?? CHINESE_SPAN.exec(text) ?? [];
  const clock = CLOCK.exec(text)?.[0];
  const time = clock ?? (EVENING.test(text) ? "19:00" : "9:00");
  const days = DAYS.exec(text)?.[0] ?? (WEEKLY.test(text) && "monday");
  const guesses = [
    BEAT.test(text) && "every heartbeat",
    text,
    /^\d/.test(text) && `every ${text}`,
    CRON.exec(text)?.[0],
    count && `every ${count}${CHINESE_UNITS[unit] ?? unit}`,
    HOURLY.test(text) && "hourly",
    MONTHLY.test(text) && "0 9 1 * *",
    days && `${days} at ${time}`,
    (clock || DAILY.test(text) || EVENING.test(text)) && `daily at ${time}`,
  ];
  return guesses.find((guess): guess is string => Boolean(guess && !("problem" in parseWhen(guess)))) ?? null;
}

/** `Every morning, …` or `09:00 …`, but not `Never write after 22:00`. */
export function startsWithTime(words: string): boolean {
  return OPENS_WITH_TIME.test(words);
}
