import { dropped, type Ending, RESOLVED } from "../ledger/types.ts";
import type { Board } from "./board.ts";
import { newestFirst } from "./entries.ts";
import type { Raising } from "./summary.ts";

export const CLONE_GONE = dropped("its clone was deleted");
export const REPLACED = dropped("a later blocker replaced it");

/** `id` stands for this raising: blocking again for another reason gives a new one. */
export interface Blocker extends Raising {
  workspaceId: string;
  /** One that is `replaced`, or whose clone is `gone`, stays on the board only until the owner has been told of it. */
  state: "standing" | "replaced" | "gone";
}

/** Each workspace's own blocker, and then the earlier ones, oldest first. */
export function openBlockers(board: Board): Blocker[] {
  const { members, displaced } = board.summary;
  const current = [...members.values()].flatMap(({ id, blocker }): Blocker[] =>
    blocker ? [{ ...blocker, workspaceId: id, state: board.isGone(id) ? "gone" : "standing" }] : [],
  );
  const earlier = [...displaced.values()].map(
    ({ isGone, ...blocker }): Blocker => ({ ...blocker, state: isGone ? "gone" : "replaced" }),
  );
  return [...current, ...earlier];
}

/** Ends this raising and no later one. The workspace finds `why`, such as `acme/app#23 is closed`, in its inbox. */
export function clearBlocker(board: Board, { id, workspaceId, reason }: Blocker, why: string, now: number): void {
  board.record({ type: "clear", to: workspaceId, raising: id, text: `${reason} (${why})` }, now);
}

/** Takes one that no longer stands off the board, once the owner has been told of it. */
export function forgetBlocker(board: Board, { id, workspaceId, reason, state }: Blocker, now: number): void {
  const text = `${reason} (its clone was deleted)`;
  if (state === "gone") board.record({ type: "clear", to: workspaceId, raising: id, text, isDropped: true }, now);
  else board.record({ type: "heard", raising: id }, now);
}

/** What became of the last of a workspace's `raisings`, by the entries after it. */
export function endOfBlocker(board: Board, workspaceId: string, raisings: string[]): Ending {
  let ending = REPLACED;
  for (const entry of newestFirst(board.home)) {
    if (raisings.includes(entry.id)) return ending;
    if (board.summary.overtaken.has(entry.id)) continue;
    if (entry.type === "clear" && raisings.includes(entry.raising)) return entry.isDropped ? CLONE_GONE : RESOLVED;
    const unblocks = entry.type === "unblock" || (entry.type === "done" && entry.work === undefined);
    if (unblocks && entry.by === workspaceId) ending = RESOLVED;
  }
  return dropped("its entry is no longer on the board");
}
