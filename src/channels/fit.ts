import type { Layout, Section } from "../report/layout.ts";
import type { Line } from "../report/spans.ts";

/** Each section gets this many lines before any gets more, so a flood of news cannot hide what was not checked. */
const FIRST_SHARE = 3;
/** A line of more characters holds someone's own words, such as a blocker's reason. */
const LONG_LINE = 400;

/** One of a service's limits on a message. A line's size includes its line break. */
export interface Limit {
  most: number;
  sizeOf(line: Line): number;
}

/**
 * The lines of one message, from its headline on. Those that do not fit are dropped whole, and counted.
 * With `mayOverflow`, those that matter most stay whatever their size, and the caller sends the excess after it.
 */
export function fitLines({ headline, sections }: Layout, limits: Limit[], { mayOverflow = false } = {}): Line[] {
  const assemble = (pick: (section: Section, index: number) => Line[]) => [
    [{ text: headline }],
    ...sections.flatMap((section, index) => sectionLines(section, pick(section, index))),
  ];
  const frame = assemble(() => []);
  const counts = countsThatFit(sections, roomLeft(limits, frame));
  return assemble((section, index) => {
    const count = counts[index] ?? 0;
    return mayOverflow ? withOverflow(section, count) : section.lines.slice(0, count);
  });
}

/** A section without a cap holds news, which is told only once, so more of that is kept. */
function withOverflow({ lines, most }: Section, count: number): Line[] {
  if (most !== Infinity) return lines.slice(0, Math.max(count, 1));
  const end = Math.max(count, FIRST_SHARE);
  const long = lines.slice(end).filter((line) => textOf(line).length > LONG_LINE);
  return [...lines.slice(0, end), ...long.slice(0, FIRST_SHARE)];
}

/** As the reader sees it, without markup. */
export function textOf(line: Line): string {
  return line.map(({ text }) => text).join("");
}

/** For when a service refuses the whole message: nothing in this one can be at fault. */
export function bareCounts({ headline }: Layout, service: string): string {
  return `${headline}\n\n${service} refused the details: see heartbeat status`;
}

function sectionLines({ title, lines, listedBy }: Section, shown: Line[]): Line[] {
  const heading: Line[] = title ? [[{ text: title, role: "heading" }]] : [];
  const dropped = lines.length - shown.length;
  const rest: Line[] = dropped > 0 ? [[{ text: `… and ${dropped} more${listedBy ? `: see ${listedBy}` : ""}` }]] : [];
  return [[], ...heading, ...shown, ...rest];
}

function roomLeft(limits: Limit[], taken: Line[]): Limit[] {
  return limits.map(({ most, sizeOf }) => ({ sizeOf, most: taken.reduce((rest, line) => rest - sizeOf(line), most) }));
}

function countsThatFit(sections: Section[], limits: Limit[]): number[] {
  let room = limits;
  const take = (line: Line): boolean => {
    const left = roomLeft(room, [line]);
    const fits = left.every(({ most }) => most >= 0);
    if (fits) room = left;
    return fits;
  };
  const counts = sections.map(() => 0);
  const all = [...sections.entries()];
  const urgent = all.filter(([, { isUrgent }]) => isUrgent);
  const rounds = [
    [urgent, 1],
    [urgent, FIRST_SHARE],
    [all, 1],
    [all, FIRST_SHARE],
    [all, Infinity],
  ] as const;
  for (const [among, share] of rounds) {
    for (const [index, { lines, most }] of among) {
      const from = counts[index] ?? 0;
      const candidates = lines.slice(from, Math.min(share, most));
      const firstTooLarge = candidates.findIndex((line) => !take(line));
      counts[index] = from + (firstTooLarge === -1 ? candidates.length : firstTooLarge);
    }
  }
  return counts;
}
