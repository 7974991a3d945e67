import type { Board } from "./board.ts";
import { isDeleted } from "./clones.ts";
import type { Claim } from "./summary.ts";

export interface Claimed {
  won: boolean;
  /** The claim that stood before: the one that stays, or the one that was taken over. */
  previous: Claim | undefined;
}

/** Of simultaneous claims, the first in the file wins. Work held by a deleted clone is free. */
export function claimWork(board: Board, by: string, work: string, force: boolean, now: number): Claimed {
  while (true) {
    const previous = board.summary.claimOn(work);
    if (previous?.holder === by) return { won: true, previous: undefined };
    if (previous && !force && !isDeleted(previous.holder)) return { won: false, previous };
    if (board.record({ type: "claim", by, to: previous?.holder, text: work }, now)) return { won: true, previous };
  }
}
