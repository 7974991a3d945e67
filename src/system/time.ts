/** An IANA time zone; undefined is the machine's own. */
export type Zone = string | undefined;

export interface LocalTime {
  /** `2027-01-31` */
  date: string;
  /** `08:05` */
  clock: string;
  /** `Sun` */
  weekday: string;
  minuteOfDay: number;
}

/** Minutes since midnight. The start is inside and the end is not; a start after the end passes midnight. */
export interface Hours {
  start: number;
  end: number;
}

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

export function localTime(instant: number, zone: Zone): LocalTime {
  const wall = wallClock(instant, zone);
  const stamp = wall.toISOString();
  return {
    date: stamp.slice(0, 10),
    clock: stamp.slice(11, 16),
    weekday: WEEKDAYS[wall.getUTCDay()] ?? "",
    minuteOfDay: wall.getUTCHours() * 60 + wall.getUTCMinutes(),
  };
}

/** A date whose UTC fields read as the zone's wall clock. The machine's zone is spared Intl's slow start. */
function wallClock(instant: number, zone: Zone): Date {
  const date = new Date(instant);
  if (!zone) return new Date(instant - date.getTimezoneOffset() * 60_000);
  return new Date(`${date.toLocaleString("sv-SE", { timeZone: zone }).replace(" ", "T")}Z`);
}

export function isWithin(hours: Hours | undefined, instant: number, zone: Zone): boolean {
  if (!hours) return true;
  const { minuteOfDay } = localTime(instant, zone);
  const afterStart = minuteOfDay >= hours.start;
  const beforeEnd = minuteOfDay < hours.end;
  return hours.start < hours.end ? afterStart && beforeEnd : afterStart || beforeEnd;
}

/** The zone's proper spelling, or null if there is no such zone. */
export function knownZone(name: string): string | null {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    return null;
  }
}

/** `08:05` within a day of now, `Sun 08:05` within a week, else `2027-01-31 08:05`. */
export function formatMoment(instant: number, now: number, zone: Zone): string {
  const { date, clock, weekday } = localTime(instant, zone);
  const hoursAway = Math.abs(now - instant) / 3_600_000;
  if (hoursAway < 20) return clock;
  return `${hoursAway < 6 * 24 ? weekday : date} ${clock}`;
}

/** `09:30–11:00` within today, else with its days: `Fri 18:00–Mon 08:12`. */
export function formatSpan(from: number, to: number, now: number, zone: Zone): string {
  const [start, end, today] = [from, to, now].map((instant) => localTime(instant, zone)) as [
    LocalTime,
    LocalTime,
    LocalTime,
  ];
  if (start.date === end.date && end.date === today.date) return `${start.clock}–${end.clock}`;
  const withDay = ({ date, weekday, clock }: LocalTime) =>
    `${now - from < 6 * 24 * 3_600_000 ? weekday : date} ${clock}`;
  return `${withDay(start)}–${start.date === end.date ? end.clock : withDay(end)}`;
}
