import type { Run } from "../../github/actions.ts";
import type { Pull } from "../../github/repository.ts";
import { HOUR } from "../../system/duration.ts";
import type { Place, Places } from "./places.ts";
import { byCreation, byWorkflow, groupRuns, hasStarted } from "./runs.ts";

export const CANCELLED_IN_A_ROW = 3;
const LONGEST_WAIT = 2 * HOUR;

/** What is wrong with one workflow in one place. It is remembered, so that a streak is news only once. */
export interface Trouble {
  type: "failed" | "cancelled" | "queued";
  /** The same while the streak lasts. */
  mark: string;
  since: number;
  /** The newest run that shows it. */
  run: Run;
}

export type Troubles = Record<string, Trouble>;

export interface Verdict {
  key: string;
  place: Place;
  trouble: Trouble;
}

interface Facts {
  /** Oldest first. */
  runs: Run[];
  places: Places;
  /** The last beat's troubles. */
  before: Troubles;
  /** A failure on any other branch or tag counts if it ended after this. */
  recentSince: number;
  now: number;
}

interface Streak {
  type: Trouble["type"];
  first: Run;
  last: Run;
}

export function keyOf(place: Place, workflow: number | "external"): string {
  return place.kind === "pull" ? `pull:${place.pull.number}:${workflow}` : `ref:${place.name}:${workflow}`;
}

export function judgeRuns(facts: Facts): Verdict[] {
  const { runs, places, before, now, recentSince } = facts;
  const onWatched = runs.filter((run) => places.decidesOnWatched(run));
  const onOthers = runs.filter((run) => places.decidesOnOtherRef(run) && !places.hasPull(run.branch));
  return [
    ...judgeRefs("watched", onWatched, before, (own, previous) => watchedStreak(own, previous, now)),
    ...judgePulls(facts),
    ...judgeRefs("other", onOthers, withPullsTroubles(before), (own) => failingStreak(own, clearsOnBranch)).filter(
      ({ trouble }) => trouble.run.updatedAt > recentSince,
    ),
  ];
}

/** A failure keeps its mark when its branch loses its pull request. */
function withPullsTroubles(before: Troubles): Troubles {
  const moved = Object.entries(before)
    .filter(([key, { run }]) => key.startsWith("pull:") && run.own)
    .map(([, trouble]) => [keyOf({ kind: "other", name: trouble.run.branch ?? "" }, trouble.run.workflowId), trouble]);
  return { ...Object.fromEntries(moved), ...before };
}

function judgeRefs(
  kind: "watched" | "other",
  runs: Run[],
  before: Troubles,
  findStreak: (runs: Run[], previous: Trouble | undefined) => Streak | null,
): Verdict[] {
  return [...groupRuns(runs, (run) => run.branch ?? "")].flatMap(([name, onRef]) =>
    [...byWorkflow(onRef)].flatMap(([workflowId, own]) => {
      const place = { kind, name };
      const key = keyOf(place, workflowId);
      const previous = before[key];
      const streak = findStreak(own, previous);
      if (!streak) return [];
      const goesOn = previous?.type === streak.type && byCreation(streak.first, previous.run) <= 0;
      return { key, place, trouble: troubleOf(streak, goesOn ? previous : undefined) };
    }),
  );
}

function watchedStreak(runs: Run[], previous: Trouble | undefined, now: number): Streak | null {
  // The next run does not end a series of cancelled ones merely by starting.
  const settled = previous?.type === "cancelled" ? runs.filter((run) => run.finished) : runs;
  const scheduled = settled.filter((run) => clearsSchedule(run) || run.event === "schedule");
  return (
    failingStreak(runs, clearsOnBranch) ??
    stillUnstarted(runs, previous) ??
    cancelledStreak(settled) ??
    cancelledStreak(scheduled) ??
    queuedStreak(runs, now)
  );
}

function failingStreak(runs: Run[], clears: (pass: Run, failure: Run) => boolean): Streak | null {
  let first: Run | undefined;
  let standing: Run[] = [];
  for (const run of runs) {
    if (run.verdict === "failed") standing.push(run);
    if (run.verdict === "passed") standing = standing.filter((failure) => !clears(run, failure));
    first = standing.length > 0 ? (first ?? run) : undefined;
  }
  const last = standing.at(-1);
  return first && last ? { type: "failed", first, last } : null;
}

/** The newest decisive run decides, except that schedules and `workflow_run` runs are cleared only by their like. */
function clearsOnBranch(pass: Run, failure: Run): boolean {
  if (pass.event === "workflow_run" || failure.event === "workflow_run") return pass.event === failure.event;
  return failure.event !== "schedule" || clearsSchedule(pass);
}

/** One workflow often does different work on a push, a pull request and a review. */
function clearsOnPull(pass: Run, failure: Run): boolean {
  return pass.event === failure.event || pass.event === "workflow_dispatch";
}

function clearsSchedule({ event, verdict }: Run): boolean {
  return verdict === "passed" && (event === "schedule" || event === "workflow_dispatch");
}

function cancelledStreak(runs: Run[]): Streak | null {
  const series = runs.slice(runs.findLastIndex((run) => run.state !== "cancelled" || run.verdict) + 1);
  return series.length >= CANCELLED_IN_A_ROW ? streakOf("cancelled", series) : null;
}

/** A run that is cancelled in the queue does not show that the runner is back. */
function stillUnstarted(runs: Run[], previous: Trouble | undefined): Streak | null {
  if (previous?.type !== "queued") return null;
  const isBack = runs.some((run) => hasStarted(run) && run.startedAt >= previous.run.startedAt);
  return isBack ? null : streakOf("queued", [previous.run]);
}

/** GitHub leaves some runs queued for good. A later one of the same kind that got its verdict shows the runner is up. */
function queuedStreak(runs: Run[], now: number): Streak | null {
  const isOvertaken = (run: Run) =>
    runs.some((other) => other.event === run.event && other.verdict && other.startedAt > run.startedAt);
  const waiting = runs.filter((run) => run.state === "queued" && now - run.startedAt > LONGEST_WAIT);
  return streakOf(
    "queued",
    waiting.filter((run) => !isOvertaken(run)),
  );
}

function judgePulls({ runs, places, before }: Facts): Verdict[] {
  const passes = groupRuns(
    runs.filter((run) => run.verdict === "passed"),
    (run) => run.branch,
  );
  const workflowsBefore = [...new Set(Object.values(before).map(({ run }) => run.workflowId))];

  return places.atHeads(runs).flatMap(([pull, atHead]) => {
    const place = { kind: "pull", pull } as const;
    const workflows = byWorkflow(atHead);
    const onBranch = passes.get(pull.branch)?.filter((run) => run.own !== pull.fromFork) ?? [];
    // A failure keeps its mark when its branch gets a pull request.
    const branch =
      pull.fromFork || places.isWatched(pull.branch) ? place : ({ kind: "other", name: pull.branch } as const);
    return [...new Set([...workflows.keys(), ...workflowsBefore])].flatMap((workflowId) => {
      const key = keyOf(place, workflowId);
      const own = workflows.get(workflowId) ?? [];
      const previous = unlessFixed(before[key] ?? before[keyOf(branch, workflowId)], [...onBranch, ...own]);
      const streak = failingStreak(own, clearsOnPull);
      if (streak) return { key, place, trouble: troubleOf(streak, previous) };
      return previous && isUnanswered(previous.run, pull, atHead) ? { key, place, trouble: previous } : [];
    });
  });
}

function unlessFixed(previous: Trouble | undefined, runs: Run[]): Trouble | undefined {
  if (!previous) return undefined;
  const passes = runs.filter((run) => run.verdict === "passed" && run.workflowId === previous.run.workflowId);
  const isFixed = passes.some((run) => byCreation(run, previous.run) >= 0 && clearsOnPull(run, previous.run));
  return isFixed ? undefined : previous;
}

/**
 * A failure at an earlier head stands until the new head has a verdict in its place, or its event ran there without
 * that workflow. A head with a merge conflict gets no runs at all.
 */
function isUnanswered(failure: Run, { head }: Pull, atHead: Run[]): boolean {
  const sameEvent = atHead.filter((run) => run.event === failure.event);
  const own = sameEvent.filter((run) => run.workflowId === failure.workflowId);
  if (own.length > 0) return own.every((run) => !run.verdict);
  return sameEvent.length === 0 && failure.sha !== head.sha;
}

function streakOf(type: Streak["type"], runs: Run[]): Streak | null {
  const [first] = runs;
  return first ? { type, first, last: runs.at(-1) ?? first } : null;
}

function troubleOf({ type, first, last }: Streak, continued: Trouble | undefined): Trouble {
  const since = type === "queued" ? first.startedAt : first.updatedAt;
  const mark = `${type}:${first.id}:${first.attempt}`;
  return { type, run: last, mark: continued?.mark ?? mark, since: continued?.since ?? since };
}
