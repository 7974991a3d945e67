import type { Home } from "../config/home.ts";
import { shortenMarked } from "../system/untrusted.ts";
import { Board } from "./board.ts";
import { releaseClaim } from "./claims.ts";
import { messageForAgent } from "./describe.ts";
import { newestFirst } from "./entries.ts";
import type { Entry } from "./format.ts";
import type { Message } from "./messages.ts";
import type { Handed } from "./summary.ts";

// What beats and hooks do with a workspace's inbox. Hooks must start fast, so nothing here loads zod or yaml.
// Each function throws if the board cannot be read, or written where it must be.

/** Claude Code shows a model only a preview of a hook's output of over 10,000 characters. */
export const LONGEST_FOR_AGENT = 9400;
const ROOM_FOR_NOTES = 200;

type Waking = Extract<Entry, { type: "tell" | "finding" }>;

/** Makes a workspace known, so that its name can be typed. It writes only the first time. */
export function joinBoard(home: Home, workspaceId: string, now: number): void {
  new Board(home).join(workspaceId, now);
}

/** `text` must be inside untrusted-data markers. False if `key` was handed before. */
export function handFinding(home: Home, finding: Omit<Handed, "at"> & { text: string }, now: number): boolean {
  const { to, key, text, pull, wake } = finding;
  const board = new Board(home);
  if (board.summary.handed.has(key)) return false;
  board.join(to, now);
  return board.record({ type: "finding", to, key, pull, wake, text }, now);
}

/** Oldest first. */
export function handedSince(home: Home, since: number): Handed[] {
  return [...new Board(home).summary.handed.values()].filter(({ at }) => at >= since);
}

/** Whether the owner's words, or a finding that should wake its agent, are unread. */
export function hasWaking(home: Home, workspaceId: string): boolean {
  return wakingIds(new Board(home), workspaceId).length > 0;
}

/** As many of those as fit, as text for a model. They are marked read, and no others. Null if there is none. */
export function takeWaking(home: Home, workspaceId: string, now: number): string | null {
  const board = new Board(home);
  while (true) {
    const waiting = wakingMessages(board, workspaceId);
    if (waiting.length === 0) return null;
    const { text, shown } = fitMessages(board, waiting, LONGEST_FOR_AGENT, now);
    if (take(board, workspaceId, shown, now)) return text;
  }
}

/** The owner's oldest unread message since `since`, marked read. One that answers another blocker than `about` is left. */
export function takeAnswer(
  home: Home,
  workspaceId: string,
  { since, about }: { since: number; about?: string },
  now: number,
): string | null {
  const board = new Board(home);
  const answer = wakingMessages(board, workspaceId).find(
    (message) => message.type === "tell" && message.at >= since && (!about || (message.about ?? about) === about),
  );
  return answer && take(board, workspaceId, [answer], now) ? answer.text : null;
}

/** Frees all of a workspace's work. It finds `why`, such as `its agent died`, in its inbox. */
export function releaseClaims(home: Home, workspaceId: string, why: string, now: number): void {
  const board = new Board(home);
  for (const claim of board.summary.claimsOf(workspaceId)) releaseClaim(board, claim, why, now);
}

/** The first of `messages`, and as many more as fit in `limit` characters, as text for a model. */
export function fitMessages<M extends Message>(board: Board, messages: M[], limit: number, now: number) {
  const texts: string[] = [];
  let room = limit - ROOM_FOR_NOTES;
  for (const message of messages) {
    const text = messageForAgent(board, message, now);
    if (texts.length > 0 && text.length > room) break;
    const rest = message.type === "finding" ? "show <id>" : "workspace log";
    texts.push(text.length > room ? `${shortenMarked(text, room)}\nFor the rest of it, run: heartbeat ${rest}` : text);
    room -= text.length + 1;
  }
  const shown = messages.slice(0, texts.length);
  const left = messages.length - shown.length;
  if (left > 0) texts.push(`For ${left} more, run: heartbeat workspace inbox`);
  return { text: texts.join("\n"), shown };
}

function wakingIds(board: Board, id: string): string[] {
  return board.isGone(id) ? [] : board.summary.wakingFor(id);
}

/** Oldest first. It reads back no further than that one. */
function wakingMessages(board: Board, id: string): Waking[] {
  const wanted = new Set(wakingIds(board, id));
  const messages: Waking[] = [];
  for (const entry of wanted.size > 0 ? newestFirst(board.home) : []) {
    if ((entry.type === "tell" || entry.type === "finding") && wanted.delete(entry.id)) messages.push(entry);
    if (wanted.size === 0) break;
  }
  return messages.reverse();
}

/** False if another process took one of them first. */
function take(board: Board, by: string, messages: Waking[], now: number): boolean {
  return board.record({ type: "read", by, ids: messages.map(({ id }) => id) }, now);
}
