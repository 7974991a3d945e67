import type { Environment, Run } from "../../../github/actions.ts";
import type { Trouble } from "../evidence.ts";
import type { Facts } from "../facts.ts";
import { keyOf } from "../keys.ts";
import type { Place, PullRuns } from "../places.ts";
import { awaitsApproval, byCreation, groupRuns, LONGEST_WAIT, lanesOf } from "../runs.ts";
import { standingOf } from "./counting.ts";
import { jobsLeft } from "./jobs.ts";
import type { Judgement } from "./types.ts";

/** How many of a place's waiting runs are named, and asked what they wait for. */
const MOST_ASKED = 3;

/** Runs that cannot go on until a person approves them. A place has one finding for all of its own. */
export function judgeApprovals(ofPulls: PullRuns[], facts: Facts, judgement: Judgement): void {
  const { places, before, details, runs } = facts;
  const judgePlace = (place: Place, own: Run[]) => {
    const key = keyOf(place, "approval");
    const previous = before.troubles[key];
    const held = lanesOf(own)
      .flatMap((lane) => heldIn(lane, place, previous, facts))
      .filter((run) => standingOf(run.workflowId, run, facts) === "counts")
      .sort(byCreation);
    const asked: Run[] = [];
    for (const run of held) if (asked.length < MOST_ASKED && !isOnTimer(run, facts)) asked.push(run);
    const [first] = asked;
    if (!first) return;
    // On a pull request each push brings new runs for the same approval.
    const goesOn =
      previous && (place.kind === "pull" || previous.runs.some(({ id }) => held.some((run) => run.id === id)));
    const { mark, since } = goesOn ? previous : { mark: `approval:${first.id}`, since: first.updatedAt };
    judgement.troubled.push({ key, place, trouble: { type: "approval", mark, since, runs: asked } });
  };

  if (!runs.some(awaitsApproval)) return;
  const byRef = (own: Run[]) => groupRuns(own, (run) => run.branch ?? "");
  for (const [name, own] of byRef(runs.filter((run) => places.isOnWatched(run))))
    judgePlace({ kind: "watched", name }, own);
  if (!places.openPulls) return;
  for (const { pull, atHead, inQueue } of ofPulls) judgePlace({ kind: "pull", pull }, [...atHead, ...inQueue]);
  for (const [name, own] of byRef(runs.filter((run) => places.isOnOtherRef(run) && !places.hasPull(run.branch)))) {
    judgePlace({ kind: "other", name }, own);
  }
  for (const own of groupRuns(places.runsOfClosedPulls(runs), ({ sha }) => sha).values()) {
    const waiting = own.findLast(({ state }) => state === "waiting");
    const pull = waiting && details.mergedPull(waiting);
    if (pull) judgePlace({ kind: "merged", pull }, own);
  }
}

/** Newer runs can queue behind a deploy. One that has passed makes it needless, unless it skipped the deploy. */
function heldIn(lane: Run[], place: Place, previous: Trouble | undefined, { details, recentSince }: Facts): Run[] {
  const lastPass = lane.findLastIndex((run) => run.state === "success");
  const newest = lane.findLast((run) => run.state !== "skipped");
  return lane.filter((run, index) => {
    if (run.state !== "waiting") return place.kind === "pull" && run.state === "action_required" && run === newest;
    if (index > lastPass) return true;
    const isRecorded = previous?.runs.some(({ id }) => id === run.id) ?? false;
    // Of an old one, the run that did deploy may not have been read.
    if (!isRecorded && run.createdAt <= recentSince) return false;
    const left = jobsLeft(run, lane.slice(index + 1), details);
    return left ? left.length > 0 : isRecorded;
  });
}

/** An environment's wait timer, or an app's rule, also makes a run `waiting`. One that outlasts those is stuck. */
export function isOnTimer(run: Run, { details, now }: Facts): boolean {
  const environments = (run.state === "waiting" && details.environments(run)) || [];
  const isPatient = ({ needsPerson, timer }: Environment) => !needsPerson && now - run.updatedAt < timer + LONGEST_WAIT;
  return environments.length > 0 && environments.every(isPatient);
}
