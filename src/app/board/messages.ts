import type { Board } from "../../workspace/board.ts";
import { type Message, markRead, readInbox } from "../../workspace/messages.ts";
import { meansOwner } from "../../workspace/names.ts";
import type { Context } from "../context.ts";
import { storable } from "../input.ts";
import { type Acting, openBoard, workspaceNamed } from "./open.ts";

export type Posted =
  | { reaches: "everyone" | "owner" }
  | { reaches: "workspace"; name: string }
  /** No workspace of that name has used the board yet. `known` are those that have. */
  | { reaches: "newcomer"; name: string; known: string[] };

export interface Unread {
  board: Board;
  name: string;
  /** Oldest first. */
  messages: Message[];
  /** How many more wait behind them. */
  remaining: number;
  /** Call it once they have been shown, with the number shown if that was not all. */
  markRead(count?: number): void;
}

export function post(context: Context, typed: string, options: Acting & { to?: string } = {}): Posted {
  const text = storable(context, "message", typed);
  const { board, by } = openBoard(context, options);
  const isForOwner = meansOwner(options.to ?? "") || undefined;
  const to = options.to === undefined || isForOwner ? undefined : workspaceNamed(context, board, options.to);
  board.record({ type: "post", by, to, isForOwner, text }, context.now());
  if (!to) return { reaches: isForOwner ? "owner" : "everyone" };
  if (board.member(to)) return { reaches: "workspace", name: board.nameOf(to) };
  return { reaches: "newcomer", name: to, known: board.workspaces().map(({ name }) => name) };
}

export function inbox(context: Context, options: Acting = {}): Unread {
  const { board, by } = openBoard(context, options);
  const { messages, remaining, readUpTo } = readInbox(board, by, context.now());
  return {
    board,
    name: board.nameOf(by),
    messages,
    remaining,
    markRead(count = messages.length) {
      const shown = messages.slice(0, count);
      const upTo = count < messages.length ? shown.at(-1)?.id : readUpTo;
      if (upTo) markRead(board, by, upTo, shown, context.now());
    },
  };
}
