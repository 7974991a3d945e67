import type { BeatRecord } from "../ledger/ledger.ts";
import { DAY, MINUTE } from "../system/duration.ts";
import { localTime, type Zone } from "../system/time.ts";
import type { Styles } from "./spans.ts";

const NARROWEST_CELL = 30 * MINUTE;
const GRACE = 5 * MINUTE;

/** Worst first: a cell with several beats shows the worst. */
const LOOKS = {
  undelivered: { mark: "x", colour: "magenta", meaning: "not delivered" },
  alert: { mark: "!", colour: "red", meaning: "alert" },
  incomplete: { mark: "?", colour: "yellow", meaning: "incomplete" },
  clear: { mark: "█", colour: "green", meaning: "clear" },
  missed: { mark: "·", colour: "dim", meaning: "no beat" },
} as const;

export interface Cell {
  /** ISO 8601 */
  from: string;
  state: keyof typeof LOOKS;
}

/** The last 24 hours in cells that fall on the clock, oldest first. A beat that is only just due is not missed yet. */
export function lastDay(beats: BeatRecord[], every: number, now: number, zone: Zone): Cell[] {
  const width = Math.ceil(NARROWEST_CELL / every) * every;
  const current = now - (now % MINUTE) - ((localTime(now, zone).minuteOfDay * MINUTE) % width);
  const last = beats.at(-1)?.at ?? 0;
  const isAwaited = last < current && (now - current < GRACE || now - last < every + GRACE);
  const newest = isAwaited ? current - width : current;
  const count = Math.round(DAY / width);
  return Array.from({ length: count }, (_, index) => {
    const from = newest - (count - 1 - index) * width;
    const within = beats.filter(({ at }) => at >= from && at < from + width);
    // Between pulses, beats keep their distance and not the clock, so one can fall just short of its cell.
    const justBefore = beats.filter(({ at }) => at < from && from - at < MINUTE);
    const states = (within.length > 0 ? within : justBefore).map((beat) =>
      beat.delivery === "failed" ? "undelivered" : beat.status,
    );
    const worst = (Object.keys(LOOKS) as Cell["state"][]).find((state) => states.some((seen) => seen === state));
    return { from: new Date(from).toISOString(), state: worst ?? "missed" };
  });
}

export function renderStrip(cells: Cell[], zone: Zone, terminal: Styles): string {
  const paint = (state: Cell["state"]) => terminal.style(LOOKS[state].colour, LOOKS[state].mark);
  const start = localTime(Date.parse(cells[0]?.from ?? ""), zone).clock;
  const legend = [...new Set(cells.map((cell) => cell.state))].map(
    (state) => `${paint(state)} ${LOOKS[state].meaning}`,
  );
  return `${start} ${cells.map((cell) => paint(cell.state)).join("")} now\n      ${legend.join("   ")}`;
}
