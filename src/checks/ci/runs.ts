import type { Run } from "../../github/actions.ts";
import { MINUTE } from "../../system/duration.ts";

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

/** The later of two sightings of one run. A re-run leaves the verdict as it was until it gives one of its own. */
export function merged(known: Run | undefined, seen: Run): Run {
  if (!known) return seen;
  const isStale = (seen.attempt - known.attempt || seen.updatedAt - known.updatedAt) < 0;
  const [earlier, later] = isStale ? [seen, known] : [known, seen];
  return later.verdict || !earlier.verdict ? later : { ...later, verdict: earlier.verdict };
}

/** Where nothing can start, as under a billing lock, GitHub files the runs under a workflow that never existed. */
export function isLockout(run: Run): boolean {
  return run.path === "BuildFailed" && run.state === "startup_failure";
}

/** Whether a runner took it. A cancelled run may never have left the queue. */
export function hasStarted(run: Run): boolean {
  return run.state === "in_progress" || (run.verdict !== null && run.state !== "startup_failure");
}

/** A lockout ends with the next run that starts on its ref. Dependabot's do not count: they start all the same. */
export function withoutEndedLockouts(runs: Run[]): Run[] {
  const ends = (lockout: Run, run: Run) => {
    const isLater = run.sha === lockout.sha ? run.startedAt > lockout.startedAt + MINUTE : byCreation(run, lockout) > 0;
    return isLater && run.branch === lockout.branch && run.own === lockout.own && run.event !== "dynamic";
  };
  const started = runs.filter(hasStarted);
  return runs.filter((each) => !isLockout(each) || !started.some((run) => ends(each, run)));
}
