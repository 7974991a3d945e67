import type { Run } from "../../github/actions.ts";
import { DAY } from "../../system/duration.ts";
import type { Places } from "./places.ts";
import { groupRuns } from "./runs.ts";
import type { Survey } from "./survey.ts";
import { CANCELLED_IN_A_ROW } from "./verdicts.ts";

/** GitHub allows re-runs for 30 days, and ends every run within 35. */
const LAST_CHANGE_AFTER = 35 * DAY;

export function mayChange(run: Run, now: number): boolean {
  return now - run.createdAt < LAST_CHANGE_AFTER;
}

/** The runs that a later verdict can depend on. All lists of runs here are oldest first. */
export function worthKeeping(survey: Survey): Run[] {
  const { places, recentSince, now } = survey;
  const runs = survey.runs();
  const keep = (lane: Run[]) => [
    ...lane.filter((run) => run.finished).slice(-CANCELLED_IN_A_ROW),
    ...lane.filter((run) => run.verdict === "passed").slice(-1),
    ...inPlay(lane, now),
  ];
  const atHeads = places.atHeads(runs).flatMap(([, atHead]) => lanesOf(atHead));
  const lanes = [...watchedLanes(runs, places), ...atHeads, ...otherLanes(runs, places, recentSince)];
  return [...new Set(lanes.flatMap(keep))];
}

/** The runs on branches and tags whose end or re-run would change a verdict. */
export function worthFollowing(survey: Survey): Run[] {
  const { places, recentSince, now } = survey;
  const runs = survey.runs();
  const withoutPulls = runs.filter((run) => !places.hasPull(run.branch));
  return [...watchedLanes(runs, places), ...otherLanes(withoutPulls, places, recentSince)]
    .flatMap((lane) => inPlay(lane, now))
    .filter((run) => mayChange(run, now));
}

/** The deciding run, the latest cancelled ones after it, and all that are unfinished. */
function inPlay(lane: Run[], now: number): Run[] {
  const deciding = lane.findLastIndex((run) => run.verdict);
  const cancelled = lane.slice(deciding + 1).filter((run) => run.state === "cancelled");
  return [
    ...lane.filter((run, index) => index === deciding || (!run.finished && mayChange(run, now))),
    ...cancelled.slice(-CANCELLED_IN_A_ROW),
  ];
}

function watchedLanes(runs: Run[], places: Places): Run[][] {
  return lanesOf(runs.filter((run) => places.decidesOnWatched(run)));
}

function otherLanes(runs: Run[], places: Places, recentSince: number): Run[][] {
  const onOthers = runs.filter((run) => places.decidesOnOtherRef(run));
  const lanes = groupRuns(onOthers, (run) => `${run.workflowId} ${run.branch}`).values();
  return [...lanes].filter((lane) => lane.some((run) => !run.finished || run.updatedAt > recentSince));
}

function lanesOf(runs: Run[]): Run[][] {
  return [...groupRuns(runs, (run) => `${run.workflowId} ${run.event} ${run.branch}`).values()];
}
