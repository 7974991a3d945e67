import { join } from "node:path";
import { DAY } from "../system/duration.ts";
import { append, listFolder, readText } from "../system/files.ts";
import type { LocalTime } from "../system/time.ts";

export const LASTING_FILE = "MEMORY.md";
export const LOG_FOLDER = "memory";

export interface NewEntry {
  text: string;
  kind?: string;
  permanent?: boolean;
}

/** Appends one list item, and gives the path of its file. */
export function addEntry(folder: string, { text, kind, permanent }: NewEntry, time: LocalTime): string {
  const path = join(folder, permanent ? LASTING_FILE : dailyLog(time.date));
  // Reading first also refuses a file in which the entry could never be found again.
  const before = readText(path);
  const label = [permanent ? time.date : time.clock, kind && `[${kind}]`].filter(Boolean).join(" ");
  // Without a blank line, Markdown takes the entry for part of an HTML block above it.
  const blankLine = /(^|\n)<.*\n?$/.test(before ?? "") ? "\n" : "";
  const lineBreak = (before && !before.endsWith("\n") ? "\n" : "") + blankLine;
  append(path, `${lineBreak}- ${label} ${text.replace(/\n(?=.)/g, "\n  ")}\n`);
  return path;
}

/** Yesterday's log and today's. By the calendar, since a day can have 23 or 25 hours. */
export function recentLogs(today: string): string[] {
  const yesterday = new Date(Date.parse(today) - DAY).toISOString().slice(0, 10);
  return [dailyLog(yesterday), dailyLog(today)];
}

/** The logs of yesterday and today, oldest first and relative to `folder`: every file whose name starts with either date. */
export function recentLogFiles(folder: string, today: string): string[] {
  const yesterday = new Date(Date.parse(today) - DAY).toISOString().slice(0, 10);
  return listFolder(join(folder, LOG_FOLDER))
    .filter((name) => /\.md$/i.test(name) && [yesterday, today].some((date) => name.startsWith(date)))
    .sort()
    .map((name) => `${LOG_FOLDER}/${name}`);
}

function dailyLog(date: string): string {
  return `${LOG_FOLDER}/${date}.md`;
}
