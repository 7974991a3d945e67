import type { Home } from "../config/home.ts";
import type { Mail } from "../ledger/types.ts";
import { DAY } from "../system/duration.ts";
import { Board } from "./board.ts";
import { entriesAfter } from "./entries.ts";
import type { Entry } from "./format.ts";

/** What agents wrote to the owner after the entry `after`, and the id of the last entry looked at. */
export function mailAfter(board: Board, after: string | null, now: number): { mail: Mail[]; upTo: string | null } {
  const known = after === null ? null : entriesAfter(board.home, after);
  const { entries } = known && !known.isWhole ? known : entriesAfter(board.home, board.summary.mailedUpTo);
  // Where the place reached is not known, a board's old history must not be sent as news.
  const isNews = ({ v, type, at }: Entry) => known?.isWhole === false || (v > 1 && (type === "post" || now - at < DAY));
  const mail = entries.flatMap((entry) => {
    if (!isNews(entry) || board.summary.overtaken.has(entry.id)) return [];
    if (entry.type === "done" && entry.text)
      return { id: entry.id, from: board.nameOf(entry.by), text: `done: ${entry.text}` };
    return entry.type === "post" && entry.isForOwner
      ? { id: entry.id, from: board.nameOf(entry.by), text: entry.text }
      : [];
  });
  return { mail, upTo: entries.at(-1)?.id ?? board.summary.lastId };
}

/** Marks the mail up to that entry as delivered, for a beat that has lost its ledger. */
export function noteMailed(home: Home, upTo: string, now: number): void {
  try {
    new Board(home).record({ type: "mailed", upTo }, now);
  } catch {
    // At worst such a beat sends it again.
  }
}
