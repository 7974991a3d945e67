import { type Run, verdictOf } from "../../github/actions.ts";
import { HOUR, MINUTE } from "../../system/duration.ts";

export const CANCELLED_IN_A_ROW = 3;
export const LONGEST_WAIT = 2 * HOUR;

export type Moment = Pick<Run, "createdAt" | "id">;

/** Oldest first. Never by `updatedAt`, which a re-run moves. */
export function byCreation(one: Moment, other: Moment): number {
  return one.createdAt - other.createdAt || one.id - other.id;
}

/** The groups keep the order of `runs`. */
export function groupRuns<Key>(runs: Iterable<Run>, keyOf: (run: Run) => Key): Map<Key, Run[]> {
  const groups = new Map<Key, Run[]>();
  for (const run of runs) {
    const key = keyOf(run);
    const group = groups.get(key) ?? [];
    group.push(run);
    groups.set(key, group);
  }
  return groups;
}

export function byWorkflow(runs: Run[]): Map<number, Run[]> {
  return groupRuns(runs, (run) => run.workflowId);
}

/** A lane is one workflow's runs for one event on one branch. */
export function laneOf({ workflowId, event, branch, fork }: Pick<Run, "workflowId" | "event" | "branch" | "fork">) {
  return `${workflowId} ${event} ${branch} ${fork}`;
}

export function lanesOf(runs: Run[]): Run[][] {
  return [...groupRuns(runs, laneOf).values()];
}

/** The later of two sightings of one run. A re-run leaves the verdict as it was until it gives one of its own. */
export function merged(known: Run | undefined, seen: Run): Run {
  if (!known) return seen;
  const isStale = (seen.attempt - known.attempt || seen.updatedAt - known.updatedAt) < 0;
  const [earlier, later] = isStale ? [seen, known] : [known, seen];
  if (!earlier.verdict) return later;
  const isNewVerdict = verdictOf(later.state) && (later.attempt !== earlier.attempt || later.state !== earlier.state);
  if (isNewVerdict) return later;
  return { ...later, verdict: later.verdict ?? earlier.verdict, failedJobs: later.failedJobs ?? earlier.failedJobs };
}

/** Of the runs that GitHub starts without a workflow file, only Pages builds are CI: not Dependabot's or Copilot's. */
export function isCi({ path, event }: { path: string; event?: string }): boolean {
  return path.startsWith("dynamic/pages/") || !(event === "dynamic" || path.startsWith("dynamic/"));
}

/** The number of the pull request that a merge queue's run tested. */
export function queuedPull({ branch }: Pick<Run, "branch">): number | null {
  const number = /^gh-readonly-queue\/.+\/pr-(\d+)-[\da-f]+$/.exec(branch ?? "")?.[1];
  return number ? Number(number) : null;
}

export function awaitsApproval({ state }: Run): boolean {
  return state === "waiting" || state === "action_required";
}

export function isOverdue(run: Run, now: number): boolean {
  return !run.finished && now - run.startedAt > LONGEST_WAIT;
}

/** It is red, or only its jobs can tell. */
export function mayHaveFailed(run: Run, now: number): boolean {
  return run.verdict === "failed" || run.state === "cancelled" || isOverdue(run, now);
}

/** Where nothing can start, as under a billing lock, GitHub files the runs under a workflow that never existed. */
export function isLockout(run: Run): boolean {
  return run.path === "BuildFailed" && run.state === "startup_failure";
}

/** Whether a runner took it. A cancelled run may never have left the queue. */
export function hasStarted(run: Run): boolean {
  return run.state === "in_progress" || (run.verdict !== null && run.state !== "startup_failure");
}

/** A lockout ends with the next run that starts on its ref. GitHub's own do not count: they start all the same. */
export function endsLockout(run: Run, lockout: Run): boolean {
  const isLater = run.sha === lockout.sha ? run.startedAt > lockout.startedAt + MINUTE : byCreation(run, lockout) > 0;
  return (
    isLater && hasStarted(run) && run.branch === lockout.branch && run.own === lockout.own && run.event !== "dynamic"
  );
}
