import type { Board } from "./board.ts";
import type { Reference } from "./format.ts";
import { parseReference, referenceText } from "./reference.ts";
import { type Claim, workKey } from "./summary.ts";

export interface Claimed {
  won: boolean;
  /** The claim that stood before: the one that stays, or the one that was taken over. */
  previous: Claim | undefined;
}

/** Of simultaneous claims, the first in the file wins. Work held by a clone that is gone is free. */
export function claimWork(board: Board, by: string, work: string, force: boolean, now: number): Claimed {
  if (board.isGone(by)) board.join(by, now);
  while (true) {
    const previous = standingClaim(board, work);
    if (previous?.holder === by) return { won: true, previous: undefined };
    if (previous && !force && !board.isGone(previous.holder)) return { won: false, previous };
    if (!board.record({ type: "claim", by, to: previous?.holder, text: work }, now)) continue;
    if (previous && workKey(previous.work) !== workKey(work)) releaseClaim(board, previous, "it was taken over", now);
    return { won: true, previous };
  }
}

/** The claim on this work. Version 1 stored `#14` as it was typed, and that means the holder's repository. */
export function standingClaim(board: Board, work: string): Claim | undefined {
  const typed = board.summary.claimOn(work.replace(/^.*#/, "#"));
  const meant = typed && parseReference(typed.work, typed.holder);
  return board.summary.claimOn(work) ?? (meant && workKey(referenceText(meant)) === workKey(work) ? typed : undefined);
}

/** The claims on issues and pull requests, without those of clones that are gone. */
export function claimedReferences(board: Board): (Claim & { on: Reference })[] {
  return [...board.summary.claims.values()].flatMap((claim) => {
    const on = parseReference(claim.work, claim.holder);
    return on && !board.isGone(claim.holder) ? { ...claim, on } : [];
  });
}

/** The holder finds `why`, such as `it is closed`, in its inbox. */
export function releaseClaim(board: Board, { holder, work }: Claim, why: string, now: number): void {
  board.record({ type: "release", to: holder, work, text: `${work} (${why})` }, now);
}
