import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { DAY } from "../system/duration.ts";
import { UserError } from "../system/errors.ts";
import { append, readText } from "../system/files.ts";
import type { LocalTime } from "../system/time.ts";
import { LASTING_FILE, LOG_FOLDER, listTextFiles } from "./files.ts";

/** A little under the size at which a file is refused, which leaves room for writers who come at the same moment. */
const FULL_BYTES = 1_000_000;

export interface NewEntry {
  text: string;
  kind?: string;
  permanent?: boolean;
}

/** Appends one list item, and gives the path of its file. */
export function addEntry(folder: string, { text, kind, permanent }: NewEntry, time: LocalTime): string {
  const label = [permanent ? time.date : time.clock, kind && `[${kind}]`].filter(Boolean).join(" ");
  const item = `- ${label} ${text.replace(/\n(?=.)/g, "\n  ")}\n`;
  const path = permanent ? lastingFile(folder, item) : dailyLog(folder, time.date, item);
  // Reading first also refuses a file in which the entry could never be found again.
  const before = readText(path) ?? "";
  const lastLine = before.slice(before.lastIndexOf("\n", before.length - 2) + 1);
  const lineBreak = before && !before.endsWith("\n") ? "\n" : "";
  // Without a blank line, Markdown takes the entry for part of an HTML block above it.
  append(path, `${lineBreak}${lastLine.startsWith("<") ? "\n" : ""}${item}`);
  return path;
}

/** The logs of yesterday and today, oldest first: every file whose name starts with either date. */
export function recentLogFiles(folder: string, today: string): string[] {
  // By the calendar, since a day can have 23 or 25 hours.
  const yesterday = new Date(Date.parse(today) - DAY).toISOString().slice(0, 10);
  const isRecent = new RegExp(`/(${yesterday}|${today})[^/]*$`);
  // Page 10 comes after page 9. Intl could sort so too, but takes longer to start than the rest of a briefing.
  const rank = (file: string) =>
    basename(file)
      .replace(/\.\w+$/, "")
      .replace(/\d+/g, (digits) => digits.padStart(9, "0"));
  return listTextFiles(folder, LOG_FOLDER)
    .files.filter((file) => isRecent.test(file))
    .sort((one, other) => (rank(one) < rank(other) ? -1 : 1));
}

function lastingFile(folder: string, item: string): string {
  const path = join(folder, LASTING_FILE);
  if (hasRoom(path, item)) return path;
  throw new UserError(`${path} would pass the limit of 1 MB, so nothing was added.`, {
    mend: `Move what is no longer needed in every briefing to a file in ${LOG_FOLDER}/.`,
  });
}

/** A day that fills its log goes on in `2027-01-31-2.md`. */
function dailyLog(folder: string, date: string, item: string): string {
  for (let page = 1; ; page++) {
    const path = join(folder, LOG_FOLDER, page === 1 ? `${date}.md` : `${date}-${page}.md`);
    if (hasRoom(path, item)) return path;
  }
}

function hasRoom(path: string, item: string): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.size ?? 0) + Buffer.byteLength(item) <= FULL_BYTES;
}
