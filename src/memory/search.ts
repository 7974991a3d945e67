import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { explain, UserError } from "../system/errors.ts";
import { readText } from "../system/files.ts";
import { splitEntries } from "./entries.ts";
import { JOURNAL_FOLDER, LASTING_FILE, LOG_FOLDER, listTextFiles } from "./files.ts";
import { type Match, type Page, Ranking } from "./rank.ts";
import { Terms } from "./terms.ts";

const LONGEST_QUERY = 1000;
const DATE = /\d{4}-\d\d-\d\d/;

export interface Search {
  query: string;
  /** A date like `2027-01-31`. */
  today: string;
  journal?: boolean;
}

/** The entries that hold any of the words, best first, and a sentence for each file that could not be read. */
export function searchMemory(
  folder: string,
  { query, today, journal }: Search,
): { matches: Match[]; faults: string[] } {
  if (query.length > LONGEST_QUERY) {
    throw new UserError(`The query is over the limit of ${LONGEST_QUERY} characters.`, { mend: "Shorten it." });
  }
  const listings = (journal ? [LOG_FOLDER, JOURNAL_FOLDER] : [LOG_FOLDER]).map((top) => listTextFiles(folder, top));
  const faults = listings.flatMap((listing) => listing.faults);
  const ranking = new Ranking(new Terms(query));
  for (const file of [...listings.flatMap(({ files }) => files).sort(), LASTING_FILE]) {
    try {
      ranking.add(readPage(folder, file, today));
    } catch (error) {
      faults.push(explain(error));
    }
  }
  return { matches: ranking.finish(), faults };
}

/** A page is as old as the date in its path, or without one as its last change. */
function readPage(folder: string, file: string, today: string): Page {
  const path = join(folder, file);
  const text = readText(path) ?? "";
  if (text.includes("\0")) throw new UserError(`${path} is not UTF-8 text.`);
  const entries = splitEntries(text);
  if (file === LASTING_FILE) return { file, entries, date: null, age: null };
  const date = (DATE.exec(basename(file)) ?? DATE.exec(file))?.[0] ?? null;
  const written = Date.parse(date ?? "") || statSync(path).mtimeMs;
  return { file, entries, date, age: Math.max(0, Date.parse(today) - written) };
}
