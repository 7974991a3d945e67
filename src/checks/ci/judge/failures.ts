import type { Job, Run } from "../../../github/actions.ts";
import { type Ending, RESOLVED } from "../../../ledger/types.ts";
import { DAY } from "../../../system/duration.ts";
import type { Trouble } from "../evidence.ts";
import type { Facts } from "../facts.ts";
import type { Place } from "../places.ts";
import { byCreation, endsLockout, isLockout, mayHaveFailed } from "../runs.ts";
import { brokenJobsOf, failedJobsOf, isBrokenFile } from "./jobs.ts";
import type { Judgement } from "./types.ts";

/** A workflow's failures are followed job by job if they were reported, are this recent or are among its newest. */
const FOLLOWED_FOR = 7 * DAY;
const MOST_FAILURES = 10;

/** One workflow in one place. */
export interface Case {
  key: string;
  place: Place;
  runs: Run[];
  /** The runs of all workflows there. */
  neighbours: Run[];
  previous: Trouble | undefined;
}

/** A place's own rules. */
export interface Rules {
  /** Whether a green run of this kind can fix such a failure at all. */
  answers(pass: Run, failure: Run): boolean;
  /** The failed jobs that the later runs of such a kind leave unfixed. Without this rule, a green run fixes all. */
  jobsLeft?(failure: Run, later: Run[]): Job[] | undefined;
  /** How a failure that no run fixed has ended all the same. Null if it has not. */
  lapse?(failure: Run): Ending | null;
}

/** The trouble of a workflow that has failed there and was not fixed. It notes the failures that are over. */
export function failing(found: Case, rules: Rules, facts: Facts, judgement: Judgement): Trouble | null {
  const { place, previous } = found;
  const runs = found.runs.map((run, index) => byItsJobs(run, index, found, rules, facts, judgement));
  const passes = runs.filter((run) => run.verdict === "passed");
  const isRecorded = (run: Run) => previous?.runs.some(({ id }) => id === run.id) ?? false;
  const failures = runs.filter((run) => run.verdict === "failed");
  const isRecent = (run: Run) => facts.now - run.createdAt < FOLLOWED_FOR;
  /** What later runs have left of a failure, or null if they fixed it. Undefined where that is not known. */
  const leftOf = (failure: Run, before?: Run): Run | null | undefined => {
    const isBetween = (run: Run) => byCreation(run, failure) > 0 && (!before || byCreation(run, before) < 0);
    const isAnswer = (run: Run) => isBetween(run) && rules.answers(run, failure);
    if (!passes.some(isAnswer)) return failure;
    const isFollowed = isRecorded(failure) || isRecent(failure) || failures.slice(-MOST_FAILURES).includes(failure);
    const failedJobs = rules.jobsLeft && isFollowed ? rules.jobsLeft(failure, runs.filter(isAnswer)) : [];
    return failedJobs && (failedJobs.length > 0 ? { ...failure, failedJobs } : null);
  };

  const standing = failures.flatMap((run) => {
    const left = leftOf(run);
    const ending = left === null ? RESOLVED : (endWithoutPass(run, found, facts) ?? rules.lapse?.(run));
    if (ending) judgement.over.set(run.id, { run, ending });
    return ending || (left === undefined && !isRecorded(run)) ? [] : [left ?? run];
  });
  const [oldest] = standing;
  if (!oldest) return null;

  // The streak began with the first failure since the workflow was last green.
  const isMoot = (run: Run) => !isRecorded(run) && place.kind === "pull" && run.sha !== oldest.sha;
  let first = oldest;
  for (const run of failures.toReversed()) {
    if (byCreation(run, first) < 0 && !isMoot(run) && leftOf(run, first)) first = run;
  }
  const shown = withJobs(standing, (run) => rules.jobsLeft !== undefined && isRecent(run), facts);
  const last = previous ? newestIdOf(previous) : 0;
  // One more timeout in a series of cancelled runs is no news either.
  const isSeries = first.state === "cancelled" && !passes.some((pass) => pass.id > last && rules.answers(pass, first));
  const goesOn = previous?.type === "failed" ? first.id <= last : previous?.type === "cancelled" && isSeries;
  return previous && goesOn
    ? { type: "failed", mark: previous.mark, since: previous.since, runs: shown }
    : begin("failed", first, shown);
}

export function begin(type: Trouble["type"], first: Run, runs: Run[]): Trouble {
  const since = type === "queued" || !first.finished ? first.startedAt : first.updatedAt;
  return { type, mark: `${type}:${first.id}:${first.attempt}`, since, runs };
}

export function newestIdOf({ runs, lost }: Trouble): number {
  return lost ?? runs.at(-1)?.id ?? 0;
}

/** The newest run fails if it was cancelled, or goes on and on, with a job that failed or timed out. */
function byItsJobs(run: Run, index: number, found: Case, rules: Rules, facts: Facts, judgement: Judgement): Run {
  const { key, place, runs } = found;
  if (run.verdict === "failed" || !mayHaveFailed(run, facts.now)) return run;
  const supersedes = (newer: Run) =>
    newer.state !== "skipped" && (rules.answers(newer, run) || (run.finished && newer.createdAt <= run.updatedAt));
  const isAtOldHead = place.kind === "pull" && run.sha !== place.pull.head.sha && run.event !== "merge_group";
  if (isAtOldHead || runs.findLastIndex(supersedes) > index) return run;
  const jobs = brokenJobsOf(run, facts.details);
  if (jobs === "hidden") judgement.blindSpots.push({ key, place, run, what: "whether a cancelled job timed out" });
  return Array.isArray(jobs) && jobs.length > 0 ? { ...run, verdict: "failed", failedJobs: jobs } : run;
}

/** Some failures are of a kind that no run of their own workflow may ever follow. */
function endWithoutPass(failure: Run, { place, runs, neighbours, previous }: Case, facts: Facts): Ending | null {
  if (isLockout(failure)) return neighbours.some((run) => endsLockout(run, failure)) ? RESOLVED : null;
  // A broken file fails on every push, even if pushes do not trigger it. So a push that brings no such run is the proof.
  const head = facts.places.headOf(place)?.sha;
  if (failure.event !== "push" || !head || failure.sha === head) return null;
  const isPushed = (run: Run) => run.event === "push" && run.sha === head;
  const last = runs.findLast((run) => run.event === "push");
  if (!last || last.sha === head || !(previous?.head === head || neighbours.some(isPushed))) return null;
  return isBrokenFile(last, facts.details) && isBrokenFile(failure, facts.details) ? RESOLVED : null;
}

/** The newest with its jobs, and those older ones that a run could leave standing when it fixes the newer. */
function withJobs(standing: Run[], isFollowed: (run: Run) => boolean, { details }: Facts): Run[] {
  const kept = new Map<string, Run>();
  const inLane = new Map<string, number>();
  for (const [index, run] of standing.toReversed().entries()) {
    const count = inLane.get(run.event) ?? 0;
    const isFull = count >= MOST_FAILURES;
    // Past that many, only one whose failed jobs differ from those of the others is kept.
    const jobs = index === 0 || (isFull && isFollowed(run)) ? failedJobsOf(run, details, index === 0) : run.failedJobs;
    const likeness = JSON.stringify([run.event, jobs?.length ? jobs.map(({ name }) => name) : run.id]);
    if (kept.has(likeness) || (isFull && !jobs?.length)) continue;
    inLane.set(run.event, count + 1);
    kept.set(likeness, jobs?.length ? { ...run, failedJobs: jobs } : run);
  }
  return [...kept.values()].reverse();
}
