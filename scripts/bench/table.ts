import { type Beat, highest, type Measurement, median, medianTime } from "./measure.ts";

export type Row = string[];
type Format = (value: number) => string;

export const time: Format = (value) => (value < 2000 ? `${value.toFixed(0)} ms` : `${(value / 1000).toFixed(1)} s`);
export const memory: Format = (value) => `${value.toFixed(0)} MB`;
export const ratio: Format = (value) => `${value.toFixed(2)}×`;
export const count: Format = (value) => value.toFixed(0);

/** Prints Markdown, which reads well in a terminal too. */
export function printTable(title: string, header: Row, rows: Row[]): void {
  const widths = header.map((_name, column) => Math.max(...[header, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (row: Row) => `| ${widths.map((width, column) => (row[column] ?? "").padEnd(width)).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  console.log([`\n## ${title}\n`, ...[header, rule, ...rows].map(line)].join("\n"));
}

/** The cells "measured", "target" and "verdict". */
export function atMost(value: number, limit: number, format: Format = count): Row {
  return [format(value), `at most ${format(limit)}`, value <= limit ? "met" : "MISSED"];
}

export function atLeast(value: number, limit: number, format: Format): Row {
  return [format(value), `at least ${format(limit)}`, value >= limit ? "met" : "MISSED"];
}

export const TARGET_COLUMNS = ["Target", "Measured", "Wanted", "Verdict"];
export const PROCESS_COLUMNS = ["Runs", "Time", "CPU", "Peak memory"];
export const BEAT_COLUMNS = [...PROCESS_COLUMNS, "Requests", "At once", "REST", "Points"];

/** Times are medians; every other figure is the highest of any run. */
export function processCells(runs: Measurement[]): Row {
  return [count(runs.length), time(medianTime(runs)), time(median(runs, "cpu")), memory(highest(runs, "megabytes"))];
}

export function beatCells(beats: Beat[]): Row {
  const counts = (["requests", "atOnce", "rest", "points"] as const).map((key) => count(highest(beats, key)));
  return [...processCells(beats), ...counts];
}

export interface Budget {
  rest: number;
  points: number;
  megabytes: number;
}

export function budgetRows(quiet: Beat[], all: Beat[], budget: Budget): Row[] {
  return [
    ["REST quota, quiet beat", ...atMost(highest(quiet, "rest"), budget.rest)],
    ["GraphQL points, quiet beat", ...atMost(highest(quiet, "points"), budget.points)],
    ["Peak memory, quiet beat", ...atMost(highest(quiet, "megabytes"), budget.megabytes, memory)],
    ["Requests at once, any beat", ...atMost(highest(all, "atOnce"), 50)],
  ];
}
