import { UserError } from "../../system/errors.ts";
import { oneLine, someOf } from "../../system/text.ts";
import { Board } from "../../workspace/board.ts";
import { findClone, isClone } from "../../workspace/clones.ts";
import { meansOwner } from "../../workspace/names.ts";
import type { Context } from "../context.ts";
import { storable } from "../input.ts";

export const LONGEST_NAME = 500;

export interface Acting {
  /** The name of the workspace to act as. By default HEARTBEAT_WORKSPACE, else the current clone. */
  as?: string;
}

/** The board, and the id of the workspace that is using it. */
export function openBoard(context: Context, { as }: Acting = {}): { board: Board; by: string } {
  const board = new Board(context.home);
  const name = as ?? (context.env.HEARTBEAT_WORKSPACE?.trim() || undefined);
  return { board, by: name === undefined ? findClone(context.cwd) : workspaceNamed(context, board, name) };
}

/** Any name that `list` shows means that workspace, and any other is the name of a new one. */
export function workspaceNamed(context: Context, board: Board, typed: string): string {
  const name = oneLine(storable(context, "workspace name", typed, LONGEST_NAME));
  const ids = board.find(name);
  if (ids.length > 1) {
    const names = ids.map((id) => board.nameOf(id));
    throw new UserError(`"${name}" fits ${ids.length} workspaces.`, { mend: `Use one of: ${someOf(names, 10)}.` });
  }
  if (ids[0]) return ids[0];
  if (isClone(name)) {
    throw new UserError(`No clone at ${name} has used the board.`, { mend: "Use a name that does not start with /." });
  }
  if (meansOwner(name)) throw new UserError(`"${name}" means the person.`, { mend: "Choose another name." });
  return name;
}
