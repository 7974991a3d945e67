import type { Run } from "../../../github/actions.ts";
import { type Ending, RESOLVED } from "../../../ledger/types.ts";
import type { Trouble } from "../evidence.ts";
import type { Facts } from "../facts.ts";
import type { Place } from "../places.ts";
import { byCreation, endsLockout, isLockout, isOverdue } from "../runs.ts";
import { brokenJobsOf, failedJobsOf, isBrokenFile } from "./jobs.ts";
import type { Judgement } from "./types.ts";

/** How many failures of one workflow and event in one place are followed job by job. */
export const MOST_FAILURES = 10;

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
  /** Whether one of `passes`, which all answer the failure, did fix it. Without this rule, any does. */
  isFixedBy?(passes: Run[], failure: Run): boolean | undefined;
  /** How a failure that no run fixed has ended all the same. Null if it has not. */
  lapse?(failure: Run): Ending | null | undefined;
}

/** The trouble of a workflow that has failed there and was not fixed. It notes the failures that are over. */
export function failing(found: Case, rules: Rules, facts: Facts, judgement: Judgement): Trouble | null {
  const { place, previous } = found;
  const runs = found.runs.map((run, index) => byItsJobs(run, index, found, rules, facts, judgement));
  const passes = runs.filter((run) => run.verdict === "passed");
  const isRecorded = (run: Run) => previous?.runs.some(({ id }) => id === run.id) ?? false;
  const failures = runs.filter((run) => run.verdict === "failed");
  const isFixed = (failure: Run, before?: Run) => {
    const isBetween = (run: Run) => byCreation(run, failure) > 0 && (!before || byCreation(run, before) < 0);
    const answers = passes.filter((pass) => isBetween(pass) && rules.answers(pass, failure));
    if (answers.length === 0) return false;
    const isFollowed = isRecorded(failure) || failures.indexOf(failure) >= failures.length - MOST_FAILURES;
    return rules.isFixedBy && isFollowed ? rules.isFixedBy(answers, failure) : true;
  };

  const standing = failures.filter((run) => {
    const fixed = isFixed(run);
    const ending = fixed ? RESOLVED : (endWithoutPass(run, found, facts) ?? rules.lapse?.(run));
    if (ending) judgement.over.set(run.id, { run, ending });
    const isUnknown = fixed === undefined || (rules.lapse !== undefined && ending === undefined);
    return !ending && (!isUnknown || isRecorded(run));
  });
  const [oldest] = standing;
  if (!oldest) return null;

  // The streak began with the first failure since the workflow was last green.
  const isMoot = (run: Run) => !isRecorded(run) && place.kind === "pull" && run.sha !== oldest.sha;
  let first = oldest;
  for (const run of failures.toReversed()) {
    if (byCreation(run, first) < 0 && !isMoot(run) && isFixed(run, first) === false) first = run;
  }
  const shown = withJobs(standing, facts);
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
  if (run.verdict === "failed" || !(run.state === "cancelled" || isOverdue(run, facts.now))) return run;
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
function withJobs(standing: Run[], { details }: Facts): Run[] {
  const kept = new Map<string, Run>();
  const inLane = new Map<string, number>();
  for (const [index, run] of standing.toReversed().entries()) {
    const jobs = index === 0 ? failedJobsOf(run, details, true) : run.failedJobs;
    const names = jobs?.length ? jobs.map(({ name }) => name) : run.id;
    const likeness = JSON.stringify([run.event, names]);
    const count = inLane.get(run.event) ?? 0;
    if (kept.has(likeness) || (!jobs?.length && count >= MOST_FAILURES)) continue;
    inLane.set(run.event, count + 1);
    kept.set(likeness, jobs?.length ? { ...run, failedJobs: jobs } : run);
  }
  return [...kept.values()].reverse();
}
