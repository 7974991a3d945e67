import { agentFolder, loadConfig } from "../config/load.ts";
import { writeMissingFiles } from "../memory/folder.ts";
import { addEntry, type NewEntry } from "../memory/logs.ts";
import type { Match } from "../memory/rank.ts";
import { localTime } from "../system/time.ts";
import type { Context } from "./context.ts";
import { storable } from "./input.ts";

export interface Recalled {
  matches: Match[];
  /** How many more entries match. */
  more: number;
  /** A sentence for each file that was not searched. */
  faults: string[];
}

/** Writes the templates that the agent folder lacks. */
export function initAgent({ home }: Context): { folder: string; written: string[]; kept: string[] } {
  const folder = agentFolder(home, loadConfig(home));
  return { folder, ...writeMissingFiles(folder) };
}

/** Adds an entry to today's log or to MEMORY.md, and gives the path of the file. */
export function remember(context: Context, typed: string, { kind, permanent }: Omit<NewEntry, "text"> = {}): string {
  const text = storable(context, "entry", typed);
  const config = loadConfig(context.home);
  const time = localTime(context.now(), config.timezone);
  return addEntry(agentFolder(context.home, config), { text, kind, permanent }, time);
}

/** The best `limit` matches. The journal is the person's own: no agent's tool may ask for it. */
export async function recall(
  { home, now }: Context,
  query: string,
  { limit, journal }: { limit: number; journal?: boolean },
): Promise<Recalled> {
  const config = loadConfig(home);
  const { searchMemory } = await import("../memory/search.ts");
  const today = localTime(now(), config.timezone).date;
  const { matches, faults } = searchMemory(agentFolder(home, config), { query, today, journal });
  return { matches: matches.slice(0, limit), more: Math.max(0, matches.length - limit), faults };
}
