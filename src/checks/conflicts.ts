import { causeOf } from "../github/faults.ts";
import { isCurrent, type Mergeabilities, refreshMergeabilities } from "../github/mergeability.ts";
import type { ReviewedPull } from "../github/reviewed-pull.ts";
import type { Cause, Finding, Waiting } from "../ledger/types.ts";
import { pullTarget } from "./pulls.ts";
import type { Repo } from "./types.ts";

/** Which of `pulls` have a conflict, and which are ready to merge. `open` holds the last beat's findings. */
export async function checkMerges({ graph, notes }: Repo, pulls: ReviewedPull[], open: Finding[]) {
  const before = (notes.merges ?? {}) as Mergeabilities;
  const known: Mergeabilities = Object.fromEntries(pulls.flatMap(({ id }) => (before[id] ? [[id, before[id]]] : [])));
  notes.merges = known;
  const cause = await refreshMergeabilities(graph, pulls, known).then(() => null, causeOf);

  const isSettled = (pull: ReviewedPull) => isCurrent(known[pull.id], pull);
  // While GitHub does not know, the ledger's word stands: unlike the cache, it is not lost.
  const hasConflict = (pull: ReviewedPull) =>
    isSettled(pull) ? known[pull.id]?.hasConflict : open.some(({ key }) => key === conflictKey(pull));
  const unchecked: Cause | null = cause && {
    ...cause,
    hidesOnly: pulls.filter((pull) => !isSettled(pull)).map(conflictKey),
  };
  return {
    findings: pulls.filter(hasConflict).map(conflictOf),
    waiting: pulls.filter((pull) => known[pull.id]?.hasConflict === false && isReady(pull)).map(toMerge),
    unchecked,
  };
}

function conflictKey({ number }: ReviewedPull): string {
  return `conflict:${number}`;
}

function conflictOf(pull: ReviewedPull): Finding {
  return {
    key: conflictKey(pull),
    kind: "obstacle",
    target: pullTarget(pull),
    detail: `merge conflict with ${pull.base.name}`,
    url: pull.url,
    since: null,
    marks: ["conflict"],
    // GitHub does not say when it began, but it has been there since either side last moved.
    markedAt: { conflict: Math.max(pull.pushedAt, pull.base.at ?? 0) },
  };
}

/** The ledger also holds back one that has any open finding. */
function isReady({ draft, head, lacksApproval, unresolvedThreads, changeRequests }: ReviewedPull): boolean {
  return !draft && head.rollup === "green" && !lacksApproval && unresolvedThreads.length + changeRequests.length === 0;
}

function toMerge(pull: ReviewedPull): Waiting {
  return { kind: "merge", target: pullTarget(pull), url: pull.url, since: null };
}
