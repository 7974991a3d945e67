import type { Run } from "../../../github/actions.ts";
import { RESOLVED } from "../../../ledger/types.ts";
import type { Trouble } from "../evidence.ts";
import type { Facts } from "../facts.ts";
import { keyOf } from "../keys.ts";
import { byWorkflow, CANCELLED_IN_A_ROW, groupRuns, hasStarted, isOverdue } from "../runs.ts";
import { begin, type Case, failing, newestIdOf, type Rules } from "./failures.ts";
import { jobsLeft, timedOutJobsOf } from "./jobs.ts";
import { stoppedSchedule } from "./schedules.ts";
import type { Judgement } from "./types.ts";

export function judgeWatched(facts: Facts, judgement: Judgement): void {
  const { places, before } = facts;
  const rules = watchedRules(facts);
  for (const found of casesOf(
    "watched",
    facts.runs.filter((run) => places.decidesOnWatched(run)),
    before.troubles,
  )) {
    const trouble =
      failing(found, rules, facts, judgement) ??
      stillUnstarted(found) ??
      keepsBeingCancelled(found, facts) ??
      queued(found, facts) ??
      stoppedSchedule(found, facts);
    if (trouble) judgement.troubled.push({ key: found.key, place: found.place, trouble });
  }
}

/** Branches and tags that are not watched and have no pull request. */
export function judgeOtherRefs(facts: Facts, judgement: Judgement): void {
  const { places, before, recentSince } = facts;
  const runs = facts.runs.filter((run) => places.decidesOnOtherRef(run) && !places.hasPull(run.branch));
  // A failure keeps its mark when its branch loses its pull request.
  const moved = Object.entries(before.troubles).flatMap(([key, trouble]) => {
    const run = trouble.runs.at(-1);
    if (!key.startsWith("pull:") || trouble.type !== "failed" || !run?.own) return [];
    return [[keyOf({ kind: "other", name: run.branch ?? "" }, run.workflowId), trouble] as const];
  });
  const isRecent = (run: Run) => run.updatedAt > recentSince;
  for (const found of casesOf("other", runs, { ...Object.fromEntries(moved), ...before.troubles })) {
    const trouble = found.runs.some(isRecent) ? failing(found, { answers: answersOnBranch }, facts, judgement) : null;
    if (trouble?.runs.some(isRecent)) judgement.troubled.push({ key: found.key, place: found.place, trouble });
  }
}

function casesOf(kind: "watched" | "other", runs: Run[], before: Record<string, Trouble>): Case[] {
  return [...groupRuns(runs, (run) => run.branch ?? "")].flatMap(([name, neighbours]) =>
    [...byWorkflow(neighbours)].map(([workflowId, own]) => {
      const key = keyOf({ kind, name }, workflowId);
      return { key, place: { kind, name }, runs: own, neighbours, previous: before[key] };
    }),
  );
}

/** Any green run will do, except that schedules and `workflow_run` runs are answered only by their like. */
export function answersOnBranch(pass: Run, failure: Pick<Run, "event">): boolean {
  if (pass.event === "workflow_run" || failure.event === "workflow_run") return pass.event === failure.event;
  return failure.event !== "schedule" || isLikeSchedule(pass);
}

function isLikeSchedule({ event }: Run): boolean {
  return event === "schedule" || event === "workflow_dispatch";
}

function watchedRules({ details, runs }: Facts): Rules {
  return {
    answers: answersOnBranch,
    jobsLeft: (failure, later) => jobsLeft(failure, later, details),
    lapse(failure) {
      // No scheduled run will follow once the schedule is out of the file, so any green run must do.
      const isLaterPass = ({ verdict, workflowId, branch, id }: Run) =>
        verdict === "passed" && workflowId === failure.workflowId && branch === failure.branch && id > failure.id;
      const isUnscheduled =
        failure.event === "schedule" && runs.some(isLaterPass) && details.crons(failure.path)?.length === 0;
      return isUnscheduled ? RESOLVED : null;
    },
  };
}

/** Three in a row, of all runs or of the scheduled ones, unless none of them timed out. */
function keepsBeingCancelled({ runs, previous }: Case, { details }: Facts): Trouble | null {
  // The next run does not end a series merely by starting.
  const settled = previous?.type === "cancelled" ? runs.filter((run) => run.finished) : runs;
  const scheduled = settled.filter(
    (run) => run.event === "schedule" || (isLikeSchedule(run) && run.verdict === "passed"),
  );
  for (const lane of [settled, scheduled]) {
    const series = lane.slice(lane.findLastIndex((run) => run.state !== "cancelled" || run.verdict) + 1);
    const last = series.slice(-CANCELLED_IN_A_ROW);
    if (!series[0] || last.length < CANCELLED_IN_A_ROW) continue;
    const timeouts = last.map((run) => timedOutJobsOf(run, details));
    if (timeouts.includes(undefined) && previous?.type !== "cancelled") continue;
    if (timeouts.some((jobs) => jobs?.length !== 0))
      return continued(begin("cancelled", series[0], last), series[0], previous);
  }
  return null;
}

/** A run that is cancelled in the queue does not show that the runner is back. */
function stillUnstarted({ runs, previous }: Case): Trouble | null {
  const waiting = previous?.type === "queued" && previous.runs.at(-1);
  return waiting && !isRunnerBack(runs, waiting) ? previous : null;
}

export function isRunnerBack(runs: Run[], waiting: Run): boolean {
  return runs.some((run) => hasStarted(run) && run.startedAt >= waiting.startedAt);
}

/** GitHub leaves some runs queued for good. A later one of the same kind that got its verdict shows the runner is up. */
function queued({ runs, previous }: Case, { now }: Facts): Trouble | null {
  const isOvertaken = (run: Run) =>
    runs.some((other) => other.event === run.event && other.verdict && other.startedAt > run.startedAt);
  const waiting = runs.filter((run) => run.state === "queued" && isOverdue(run, now) && !isOvertaken(run));
  return waiting[0] ? continued(begin("queued", waiting[0], waiting.slice(-1)), waiting[0], previous) : null;
}

function continued(trouble: Trouble, first: Run, previous: Trouble | undefined): Trouble {
  const goesOn = previous?.type === trouble.type && first.id <= newestIdOf(previous);
  return goesOn ? { ...trouble, mark: previous.mark, since: previous.since } : trouble;
}
