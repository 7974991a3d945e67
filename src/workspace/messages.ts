import { DAY } from "../system/duration.ts";
import type { Board } from "./board.ts";
import { isClone } from "./clones.ts";
import { newestFirst } from "./entries.ts";
import type { Entry } from "./format.ts";
import { answersTo } from "./names.ts";

const INBOX_PAGE = 1000;
/** Times on the board run backwards where a clock was set. */
const CLOCK_DOUBT = DAY;
const BOOKKEEPING = ["join", "read", "heard", "mailed"] as const;

/** An entry that people see. */
export type Message = Exclude<Entry, { type: (typeof BOOKKEEPING)[number] }>;

export interface Inbox {
  /** The oldest unread messages. */
  messages: Message[];
  /** How many more wait behind them. */
  remaining: number;
  /** The entry to mark as read once they have been shown, if a mark is worth writing. */
  readUpTo: string | null;
}

/** A workspace as it was at the time of an entry. Further back, its path and its name may be an earlier clone's. */
interface Reader {
  id: string;
  broadcastsSince: number;
  isHere: boolean;
  hasName: boolean;
}

/** A newcomer gets all that was addressed to it, and what everyone was told since the day before it joined. */
export function readInbox(board: Board, id: string, now: number): Inbox {
  const { readUpTo = null, firstSeen = now, renewedAt } = board.member(id) ?? {};
  const reader = { id, broadcastsSince: readUpTo ? 0 : firstSeen - DAY, isHere: !board.isGone(id), hasName: true };
  const taken = new Set<string>();
  const unread: Message[] = [];
  // These spare a newcomer the board's whole past.
  const ahead = new Set([...board.summary.firstTo].flatMap(([to, first]) => (mayMean(board, to, id) ? first : [])));
  let newest: string | null = null;
  let looked = 0;
  for (const entry of newestFirst(board.home)) {
    if (entry.id === readUpTo) break;
    newest ??= entry.id;
    if (ahead.size === 0 && entry.at < reader.broadcastsSince - CLOCK_DOUBT) break;
    ahead.delete(entry.id);
    looked++;
    if (!reader.isHere && "by" in entry && entry.by === id) reader.hasName = false;
    if (entry.id === renewedAt) reader.isHere = false;
    if (entry.type === "read" && !board.summary.overtaken.has(entry.id))
      for (const each of entry.ids ?? []) taken.add(each);
    if (isMessage(board, entry) && !taken.has(entry.id) && isFor(board, reader, entry)) unread.push(entry);
  }
  const messages = unread.reverse().slice(0, INBOX_PAGE);
  const remaining = unread.length - messages.length;
  if (remaining > 0) return { messages, remaining, readUpTo: messages.at(-1)?.id ?? null };
  // An agent that polls an empty inbox should not fill the board with marks.
  const worthMarking = messages.length > 0 || !readUpTo || looked > INBOX_PAGE;
  return { messages, remaining, readUpTo: worthMarking ? newest : null };
}

/** Marks the inbox read as far as the entry `upTo`. */
export function markRead(board: Board, by: string, upTo: string, shown: Message[], now: number): void {
  const ids = shown.map(({ id }) => id).filter((id) => board.summary.waking.has(id));
  board.record({ type: "read", by, upTo, ids }, now);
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
  return !BOOKKEEPING.some((type) => type === entry.type) && !board.summary.overtaken.has(entry.id);
}

function isFor(board: Board, { id, broadcastsSince, isHere, hasName }: Reader, message: Message): boolean {
  const to = "to" in message ? message.to : undefined;
  if (!to) return message.type === "post" && !message.isForOwner && message.by !== id && message.at >= broadcastsSince;
  if (to === id) return isHere && !(message.type === "clear" && message.isDropped);
  return hasName && mayMean(board, to, id);
}

/** A name that no workspace has taken waits for the one that answers to it. */
function mayMean(board: Board, to: string, id: string): boolean {
  return to === id || (!isClone(to) && !board.summary.members.has(to) && answersTo(id, to));
}
