import { DAY } from "../system/duration.ts";
import type { Board } from "./board.ts";
import { isClone } from "./clones.ts";
import { type Entry, newestFirst } from "./entries.ts";
import { answersTo } from "./names.ts";

const INBOX_PAGE = 1000;

/** An entry that people see. */
export type Message = Exclude<Entry, { type: "read" }>;

export interface Inbox {
  /** The oldest unread messages. */
  messages: Message[];
  /** How many more wait behind them. */
  remaining: number;
  /** The entry to mark as read once they have been shown, if a mark is worth writing. */
  readUpTo: string | null;
}

/** A newcomer gets all that was addressed to it, and what everyone was told since the day before it joined. */
export function readInbox(board: Board, id: string, now: number): Inbox {
  const { readUpTo = null, firstSeen = now } = board.summary.members.get(id) ?? {};
  const broadcastsSince = readUpTo ? 0 : firstSeen - DAY;
  const unread: Message[] = [];
  let newest: string | null = null;
  let looked = 0;
  for (const entry of newestFirst(board.home)) {
    if (entry.id === readUpTo) break;
    newest ??= entry.id;
    looked++;
    if (isMessage(board, entry) && isFor(board, id, entry, broadcastsSince)) unread.push(entry);
  }
  const messages = unread.reverse().slice(0, INBOX_PAGE);
  const remaining = unread.length - messages.length;
  if (remaining > 0) return { messages, remaining, readUpTo: messages.at(-1)?.id ?? null };
  // An agent that polls an empty inbox should not fill the board with marks.
  const worthMarking = messages.length > 0 || !readUpTo || looked > INBOX_PAGE;
  return { messages, remaining, readUpTo: worthMarking ? newest : null };
}

/** The newest messages, oldest first, and whether there are older ones. */
export function readHistory(board: Board, limit: number): { messages: Message[]; isWhole: boolean } {
  const messages: Message[] = [];
  for (const entry of newestFirst(board.home)) {
    if (!isMessage(board, entry)) continue;
    if (messages.length === limit) return { messages: messages.reverse(), isWhole: false };
    messages.push(entry);
  }
  return { messages: messages.reverse(), isWhole: true };
}

function isMessage(board: Board, entry: Entry): entry is Message {
  return entry.type !== "read" && !board.summary.overtaken.has(entry.id);
}

function isFor(board: Board, id: string, message: Message, broadcastsSince: number): boolean {
  const to = "to" in message ? message.to : undefined;
  if (!to) return message.type === "post" && message.by !== id && message.at >= broadcastsSince;
  if (to === id) return true;
  const waitsForItsWorkspace = !isClone(to) && !board.summary.members.has(to);
  return waitsForItsWorkspace && answersTo(id, to);
}
