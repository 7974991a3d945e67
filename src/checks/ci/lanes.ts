import type { Run } from "../../github/actions.ts";
import { DAY } from "../../system/duration.ts";
import type { Facts } from "./facts.ts";
import { CANCELLED_IN_A_ROW, groupRuns, lanesOf } from "./runs.ts";

/** GitHub allows re-runs for 30 days, and ends every run within 35. */
const LAST_CHANGE_AFTER = 35 * DAY;

type Seen = Pick<Facts, "runs" | "places" | "recentSince">;

export function mayChange(run: Run, now: number): boolean {
  return now - run.createdAt < LAST_CHANGE_AFTER;
}

/** A lane's runs whose end or re-run would change a verdict: the deciding one, and cancelled or unfinished later ones. */
export function inPlay(lane: Run[], now: number): Run[] {
  const deciding = lane.findLastIndex((run) => run.verdict);
  const cancelled = lane.slice(deciding + 1).filter((run) => run.state === "cancelled");
  const lastPass = lane.findLastIndex((run) => run.state === "success");
  return [
    ...lane.filter((run, index) => index === deciding || (index > lastPass && !run.finished && mayChange(run, now))),
    ...cancelled.slice(-CANCELLED_IN_A_ROW),
  ];
}

export function watchedLanes({ runs, places }: Seen): Run[][] {
  return lanesOf(runs.filter((run) => places.decidesOnWatched(run) || (places.isOnWatched(run) && !run.finished)));
}

/** Those of other branches and tags that are still of interest. */
export function otherLanes({ runs, places, recentSince }: Seen): Run[][] {
  const onOthers = runs.filter((run) => places.decidesOnOtherRef(run) || (places.isOnOtherRef(run) && !run.finished));
  const lanes = groupRuns(onOthers, (run) => `${run.workflowId} ${run.branch}`).values();
  return [...lanes].filter((lane) => lane.some((run) => !run.finished || run.updatedAt > recentSince));
}

/** The runs of closed pull requests that may be, or become, a release in trouble. */
export function possibleReleases({ runs, places, recentSince }: Seen): Run[] {
  const newest = lanesOf(places.runsOfClosedPulls(runs)).flatMap((lane) => lane.slice(-1));
  return newest.filter(
    (run) => !run.finished || ((run.verdict === "failed" || run.state === "cancelled") && run.updatedAt > recentSince),
  );
}
