import type { Run } from "../../../github/actions.ts";
import { dropped, type Ending, RESOLVED } from "../../../ledger/types.ts";
import type { Trouble } from "../evidence.ts";
import type { Facts } from "../facts.ts";
import { keyOf, refKey } from "../keys.ts";
import type { PullRuns } from "../places.ts";
import { byCreation, byWorkflow, groupRuns, mayHaveFailed } from "../runs.ts";
import { failing } from "./failures.ts";
import type { Judgement } from "./types.ts";

const CARRIED_OVER = ["push", "pull_request"];
export const REPLACED = dropped("a push replaced its commit");
const NOT_RUN = dropped("its workflow did not run on the next push");
const FROM_BEFORE = dropped("it is from before the pull request");

/** One workflow often does different work on a push, a pull request and a review. */
export function answersOnPull(pass: Run, failure: Pick<Run, "event">): boolean {
  return pass.event === failure.event || (pass.event === "workflow_dispatch" && failure.event !== "merge_group");
}

export function judgePulls(ofPulls: PullRuns[], facts: Facts, judgement: Judgement): void {
  const { places, before } = facts;
  const recorded = groupRuns(
    Object.entries(before.troubles).flatMap(([key, { runs }]) => (key.startsWith("pull:") ? runs : [])),
    ({ workflowId }) => workflowId,
  );
  const byId = new Map(facts.runs.map((run) => [run.id, run]));
  for (const own of ofPulls) {
    const { pull, atHead, earlier, inQueue } = own;
    const place = { kind: "pull", pull } as const;
    // The runs of a fork that is deleted no longer tell whose they were.
    const known = [...recorded.keys()].flatMap((id) => before.troubles[keyOf(place, id)]?.runs ?? []);
    const neighbours = [
      ...new Set([...known.flatMap(({ id }) => byId.get(id) ?? []), ...earlier, ...atHead, ...inQueue]),
    ].sort(byCreation);
    for (const [workflowId, runs] of byWorkflow(neighbours)) {
      const key = keyOf(place, workflowId);
      // A failure keeps its mark when its branch gets a pull request.
      const hadBranch = !pull.fromFork && !places.isWatched(pull.branch);
      const previous =
        before.troubles[key] ?? (hadBranch ? before.troubles[refKey(pull.branch, workflowId)] : undefined);
      const lapse = (failure: Run) => lapseOnPull(failure, own, previous, facts);
      const trouble = failing(
        { key, place, runs, neighbours, previous },
        { answers: answersOnPull, lapse },
        facts,
        judgement,
      );
      if (trouble) judgement.troubled.push({ key, place, trouble });
    }
  }
}

/** A head with a merge conflict gets no runs at all, so a push alone does not end a failure of the code. */
function lapseOnPull(failure: Run, own: PullRuns, previous: Trouble | undefined, facts: Facts): Ending | null {
  const { pull, atHead, earlier } = own;
  const isRecorded = previous?.runs.some(({ id }) => id === failure.id);
  if (failure.event === "merge_group") {
    const firstRun = atHead.find(({ event }) => CARRIED_OVER.includes(event));
    // A commit's date is only its author's word, and by REST `pushedAt` is the last update of any kind.
    const isDatedLater = pull.head.rollup !== "unknown" && pull.pushedAt > failure.createdAt;
    const isLater = firstRun ? byCreation(firstRun, failure) > 0 : isDatedLater;
    const isPushed = isRecorded && previous?.head ? previous.head !== pull.head.sha : isLater;
    return isPushed ? REPLACED : null;
  }
  if (failure.sha === pull.head.sha) return null;
  if (!CARRIED_OVER.includes(failure.event)) return REPLACED;

  const later = [...earlier.filter((run) => byCreation(run, failure) > 0 && run.sha !== failure.sha), ...atHead];
  const commits = [
    ...groupRuns(
      later.filter((run) => run.event === failure.event),
      ({ sha }) => sha,
    ).values(),
  ];
  const ofWorkflow = (runs: Run[]) => runs.filter((run) => run.workflowId === failure.workflowId);
  // That is no fix: a path filter may have left it out, or it runs only when a pull request is opened or labelled.
  if (commits.some((runs) => ofWorkflow(runs).length === 0)) return NOT_RUN;
  // A force push can go back to a commit that had its verdict before this failure.
  const verdict = ofWorkflow(atHead).findLast((run) => run.event === failure.event && run.verdict)?.verdict;
  if (verdict) return verdict === "passed" ? RESOLVED : REPLACED;
  if (isRecorded) return null;

  // A branch's name can be used again.
  return failure.createdAt < pull.openedAt - (failure.event === "push" ? facts.config.ci.recent : 0)
    ? FROM_BEFORE
    : null;
}

/** A workflow that runs when a pull request is merged, as a release does. */
export function judgeMergedPulls(facts: Facts, judgement: Judgement): void {
  const { places, before, details, recentSince, now } = facts;
  // One that was reported stays when its branch is used again.
  const reported = Object.entries(before.troubles).flatMap(([key, { runs }]) =>
    key.startsWith("merged:") ? runs : [],
  );
  const again = facts.runs.filter((run) => reported.some(({ id }) => id === run.id));
  const recent = [...new Set([...again, ...places.runsOfClosedPulls(facts.runs)])].filter(
    (run) => run.updatedAt > recentSince,
  );
  for (const own of groupRuns(recent, (run) => `${run.sha} ${run.workflowId}`).values()) {
    const last = own.at(-1);
    const pull = last && mayHaveFailed(last, now) && details.mergedPull(last);
    if (!last || !pull) continue;
    const place = { kind: "merged", pull } as const;
    const key = keyOf(place, last.workflowId);
    const found = { key, place, runs: [last], neighbours: own, previous: before.troubles[key] };
    const trouble = failing(found, { answers: answersOnPull }, facts, judgement);
    if (trouble) judgement.troubled.push({ key, place, trouble });
  }
}
