import { statSync } from "node:fs";
import { join } from "node:path";
import MiniSearch from "minisearch";
import { DAY } from "../system/duration.ts";
import { explain } from "../system/errors.ts";
import { listFolder, readText } from "../system/files.ts";
import { type Passage, splitEntries } from "./entries.ts";
import { LASTING_FILE, LOG_FOLDER } from "./logs.ts";

const HALF_LIFE = 30 * DAY;
const SHORTEST_PREFIX = 3;
/** Chinese and Japanese put no spaces between words, so there each character counts as one. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\u3040-\u9fff])[\p{L}\p{M}\p{N}])+/gu;
const ACCENTS = /[\u0300-\u036f]/g;
/** Old entries fade so far that any recent one with "the" in it would outrank them. */
const FILLERS = new Set(
  "a an and are as at be by did do for from how i in is it of on or that the to was we what when why with".split(" "),
);

export interface Match {
  text: string;
  /** Relative to the agent folder. */
  file: string;
  score: number;
}

interface Entry extends Passage {
  id: number;
  file: string;
  freshness: number;
}

/** The entries that hold any of the words, best first, and a sentence for each file that could not be read. */
export function searchMemory(folder: string, query: string, today: string): { matches: Match[]; faults: string[] } {
  const { entries, faults } = readEntries(folder, today);
  const terms = searchTerms(query);
  const index = new MiniSearch<Entry>({
    fields: ["text", "heading"],
    storeFields: ["text", "file", "freshness"],
    tokenize: words,
    // The index serves one search, so it is spared every word that cannot match.
    processTerm: (word) => (terms.some((term) => word.startsWith(term)) ? word : null),
  });
  index.addAll(entries);
  const results = index.search(terms.join(" "), {
    prefix: (term) => term.length >= SHORTEST_PREFIX,
    boost: { heading: 0.5 },
  });
  const matches = results.map(({ text, file, score, freshness }) => ({ text, file, score: score * freshness }));
  return { matches: matches.sort((one, other) => other.score - one.score), faults };
}

function words(text: string): string[] {
  return text.normalize("NFKD").replace(ACCENTS, "").toLowerCase().match(WORD) ?? [];
}

function searchTerms(query: string): string[] {
  const all = [...new Set(words(query))];
  const telling = all.filter((word) => !FILLERS.has(word));
  return telling.length > 0 ? telling : all;
}

function readEntries(folder: string, today: string): { entries: Entry[]; faults: string[] } {
  const logs = listFolder(join(folder, LOG_FOLDER)).filter((name) => /^[^.].*\.md$/i.test(name));
  const entries: Entry[] = [];
  const faults: string[] = [];
  for (const file of [LASTING_FILE, ...logs.map((name) => `${LOG_FOLDER}/${name}`)]) {
    try {
      const passages = splitEntries(readText(join(folder, file)) ?? "");
      const freshness = file === LASTING_FILE ? 1 : 2 ** (-ageOf(folder, file, today) / HALF_LIFE);
      for (const { text, heading } of passages) entries.push({ id: entries.length, text, heading, file, freshness });
    } catch (error) {
      faults.push(explain(error));
    }
  }
  return { entries, faults };
}

/** By the date in a file's name, or without one by its last change. */
function ageOf(folder: string, file: string, today: string): number {
  const named = Date.parse(/\d{4}-\d{2}-\d{2}/.exec(file)?.[0] ?? "");
  const written = Number.isNaN(named) ? statSync(join(folder, file)).mtimeMs : named;
  return Math.max(0, Date.parse(today) - written);
}

export interface Recalled {
  matches: Match[];
  more: number;
  faults: string[];
}
