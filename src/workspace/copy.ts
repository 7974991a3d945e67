import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../config/home.ts";
import { writeState } from "../system/state.ts";
import { Summary } from "./summary.ts";

// A copy of the summary in state/ spares readers all but the newest entries.

const VERSION = 3;
const TABLES = ["members", "claims", "displaced", "handed", "waking", "firstTo"] as const;

/** An empty summary where the copy is lost or damaged. Not through a zod schema, which is slow to load. */
export function loadCopy(home: Home): Summary {
  try {
    const { version, lastId, mailedUpTo, overtaken, ...copy } = JSON.parse(readFileSync(copyFile(home), "utf8"));
    if (version !== VERSION) return new Summary();
    const tables = Object.fromEntries(TABLES.map((name) => [name, new Map([...copy[name]])]));
    return Object.assign(new Summary(), tables, { lastId, mailedUpTo, overtaken: new Set([...overtaken]) });
  } catch {
    return new Summary();
  }
}

export function saveCopy(home: Home, summary: Summary): void {
  const { lastId, mailedUpTo, overtaken } = summary;
  const tables = Object.fromEntries(TABLES.map((name) => [name, [...summary[name]]]));
  try {
    writeState(copyFile(home), {
      version: VERSION,
      lastId,
      mailedUpTo,
      overtaken: [...overtaken],
      ...tables,
    });
  } catch {
    // An agent's sandbox may open only board/. Without the copy, the next reader is only slower.
  }
}

function copyFile(home: Home): string {
  return join(home.state, "board.json");
}
