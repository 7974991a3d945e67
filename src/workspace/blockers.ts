import type { Home } from "../config/home.ts";
import { Board } from "./board.ts";
import type { Raising } from "./summary.ts";

/** `id` stands for this raising: blocking again for another reason gives a new one. */
export interface Blocker extends Raising {
  workspaceId: string;
  workspaceName: string;
  cloneDeleted: boolean;
}

/** Writes nothing. Throws if the board is unreadable or of a newer version. */
export function openBlockers(home: Home): Blocker[] {
  const board = new Board(home);
  return [...board.summary.members.values()].flatMap(({ id, blocker }) => {
    if (!blocker) return [];
    return { ...blocker, workspaceId: id, workspaceName: board.nameOf(id), cloneDeleted: board.isGone(id) };
  });
}

/** Ends this raising and no later one. The workspace finds `why`, such as `acme/app#23 is closed`, in its inbox. */
export function clearBlocker(home: Home, blocker: Blocker, why: string, now: number): void {
  const text = `${blocker.reason} (${why})`;
  new Board(home).record({ type: "clear", to: blocker.workspaceId, raising: blocker.id, text }, now);
}
