import { formatDuration } from "../../system/duration.ts";
import { errorMessage, UserError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { claimWork, standingClaim } from "../../workspace/claims.ts";
import { findClone } from "../../workspace/clones.ts";
import { parseReference, referenceText } from "../../workspace/reference.ts";
import { workKey } from "../../workspace/summary.ts";
import type { Context } from "../context.ts";
import { storable } from "../input.ts";
import { type Acting, LONGEST_NAME, openBoard } from "./open.ts";

export interface Held {
  name: string;
  work: string;
  /** The name of the workspace that it was taken from. */
  takenFrom: string | undefined;
}

export type Done = { name: string } & (
  | { ended: "all"; claims: number; wasBlocked: boolean }
  /** `nothing`: the work was not, or no longer, its own. */
  | { ended: "one" | "nothing"; work: string }
);

/** Throws with exit code 1 only where another workspace has the work, since that tells an agent to choose other work. */
export function claim(context: Context, typed: string, options: Acting & { force?: boolean } = {}): Held {
  const work = workNamed(context, storable(context, "name of the work", typed, LONGEST_NAME));
  const { won, name, previous } = attemptClaim(context, work, options);
  if (previous && !won) {
    const held = `${previous.name} has held "${previous.work}" for ${formatDuration(context.now() - previous.since)}.`;
    throw new UserError(held, { mend: "Choose other work, or take it over with --force.", exitCode: 1 });
  }
  return { name, work, takenFrom: previous?.name };
}

/** A text that names claimed work ends only that claim. Any other, or none, ends all claims and the blocker. */
export function done(context: Context, typed = "", options: Acting = {}): Done {
  const text = typed.trim() ? storable(context, "message", typed) : undefined;
  const { board, by } = openBoard(context, options);
  const member = board.member(by);
  const work = workNamed(context, text ?? "");
  const named = standingClaim(board, work) ?? board.summary.claimOn(text ?? "");
  if (member && named?.holder === by) {
    board.record({ type: "done", by, text: work, work: named.work }, context.now());
    return { name: board.nameOf(by), ended: "one", work };
  }
  // A beat may have ended that claim already, and the others must not end in its place.
  const wasOwn = [work, text ?? ""].some((each) => member?.former.includes(workKey(each)));
  if (named || wasOwn) return { name: board.nameOf(by), ended: "nothing", work };
  const before = { claims: member ? board.summary.claimsOf(by).length : 0, wasBlocked: Boolean(member?.blocker) };
  board.record({ type: "done", by, text }, context.now());
  return { name: board.nameOf(by), ended: "all", ...before };
}

function attemptClaim(context: Context, work: string, options: Acting & { force?: boolean }) {
  try {
    const { board, by } = openBoard(context, options);
    const { won, previous } = claimWork(board, by, work, Boolean(options.force), context.now());
    return { won, name: board.nameOf(by), previous: previous && { ...previous, name: board.nameOf(previous.holder) } };
  } catch (error) {
    const mend = [error instanceof UserError && error.mend, "This does not mean that the work is taken."];
    throw new UserError(errorMessage(error), { mend: mend.filter(Boolean).join(" ") });
  }
}

/** A link, `acme/app#14` and, in a clone of acme/app, `#14` are all one piece of work. */
function workNamed({ cwd }: Context, text: string): string {
  const reference = parseReference(text, findClone(cwd));
  return reference ? referenceText(reference) : oneLine(text);
}
