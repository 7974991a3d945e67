import { Board, type Workspace } from "../../workspace/board.ts";
import { readHistory } from "../../workspace/messages.ts";
import type { Context } from "../context.ts";

export function workspaces({ home }: Pick<Context, "home">): Workspace[] {
  return new Board(home).workspaces();
}

/** The newest messages, oldest first, with the board that knows their names. */
export function history({ home }: Pick<Context, "home">, limit: number) {
  const board = new Board(home);
  return { board, ...readHistory(board, limit) };
}
