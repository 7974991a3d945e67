import parse from "parse-duration";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

// The library alone reads a bare `30` as milliseconds and skips words that it does not know.
const SHAPE = /^(\d{1,6}(\.\d+)? ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?) ?)+$/;

/** `90s`, `1h30m` or `2 days` in milliseconds; null for anything else. */
export function parseDuration(text: string): number | null {
  const tidy = text.trim().toLowerCase().replace(/\s+/g, " ");
  return SHAPE.test(tidy) ? parse(tidy) : null;
}

/** A length of time in its largest handy unit: `40 s`, `12 min`, `5 h`, `3 d`. */
export function formatDuration(milliseconds: number): string {
  const span = Math.max(0, milliseconds);
  if (span < MINUTE) return `${Math.floor(span / SECOND)} s`;
  if (span < 2 * HOUR && span !== HOUR) return `${Math.floor(span / MINUTE)} min`;
  if (span < 2 * DAY) return `${Math.floor(span / HOUR)} h`;
  return `${Math.floor(span / DAY)} d`;
}

/** Whether every scheduler can fire this often: in whole minutes that divide an hour, or hours that divide a day. */
export function isOnTheClock(span: number): boolean {
  return span <= HOUR ? span % MINUTE === 0 && HOUR % span === 0 : span % HOUR === 0 && DAY % span === 0;
}
