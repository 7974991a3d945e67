import type { Context } from "../app/context.ts";
import { recall, remember } from "../app/memory.ts";
import type { NewEntry } from "../memory/logs.ts";

const MOST_MATCHES = 20;

export function add(context: Context, { text, ...options }: NewEntry): string {
  return `Added to ${remember(context, text, options)}`;
}

/** Never the journal, which is the person's own. */
export async function search(context: Context, query: string): Promise<string> {
  const { matches, more, faults } = await recall(context, query, { limit: MOST_MATCHES });
  return JSON.stringify({ matches: matches.map(({ file, text }) => ({ file, text })), more, notSearched: faults });
}
