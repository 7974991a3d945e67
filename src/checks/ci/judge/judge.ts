import type { Run } from "../../../github/actions.ts";
import { recordedRuns } from "../evidence.ts";
import type { Facts } from "../facts.ts";
import { parseKey } from "../keys.ts";
import type { PullRuns } from "../places.ts";
import { laneOf } from "../runs.ts";
import { judgeApprovals } from "./approvals.ts";
import { standingOf } from "./counting.ts";
import { judgeExternal } from "./external.ts";
import { judgeMergedPulls, judgePulls } from "./pulls.ts";
import { judgeOtherRefs, judgeWatched } from "./refs.ts";
import { judgeSwitchedOff } from "./schedules.ts";
import type { BlindSpot, Judgement, Verdict } from "./types.ts";

export interface Judged extends Judgement {
  /** The troubles that are findings. */
  verdicts: Verdict[];
  /** The keys of all findings, other services' too. */
  found: Set<string>;
  /** By pull request number. */
  pushedAt: Map<number, number>;
}

/** Pure: the same facts give the same judgement. */
export function judge(all: Facts): Judged {
  const facts = { ...all, runs: withoutSettled(all) };
  const { places, config } = facts;
  const ofPulls = places.runsOfPulls(facts.runs);
  const judgement: Judgement = {
    troubled: [],
    external: [],
    blindSpots: [],
    over: new Map(),
    externalEndings: new Map(),
  };

  judgeWatched(facts, judgement);
  // Without the pull requests, their branches would pass for branches that have none.
  if (places.openPulls) {
    judgePulls(ofPulls, facts, judgement);
    judgeMergedPulls(facts, judgement);
    judgeOtherRefs(facts, judgement);
  }
  judgeSwitchedOff(facts, judgement);
  judgeApprovals(ofPulls, facts, judgement);
  const verdicts = judgement.troubled.filter((verdict) => counts(verdict, verdict.trouble.runs.at(-1), facts));
  const red = verdicts.filter(({ trouble }) => trouble.type !== "approval");
  if (config.ci.external) judgeExternal(red, facts, judgement);

  const blindSpots = judgement.blindSpots.filter((spot) => matters(spot, verdicts, ofPulls, facts));
  const pushedAt = new Map(
    ofPulls.map(({ pull, atHead }) => [pull.number, Math.max(pull.pushedAt, atHead[0]?.createdAt ?? 0)]),
  );
  const found = new Set([...verdicts, ...judgement.external].map(({ key }) => key));
  return { ...judgement, blindSpots, verdicts, found, pushedAt };
}

/** A failure that an earlier beat saw end counts no more, except that it still shows what ran on its commit. */
function withoutSettled({ runs, before }: Facts): Run[] {
  const settled = new Map(before.settled.map((position) => [laneOf(position), position.id]));
  const standing = new Set(recordedRuns(before).map(({ id }) => id));
  const isSettled = (run: Run) =>
    run.verdict !== "passed" && run.id <= (settled.get(laneOf(run)) ?? 0) && !standing.has(run.id);
  return runs.map((run) => (isSettled(run) ? { ...run, verdict: null, state: "settled", finished: true } : run));
}

function counts({ key, place }: Verdict | BlindSpot, run: Run | undefined, facts: Facts): boolean {
  const { topic } = parseKey(key);
  if (typeof topic === "number" && standingOf(topic, run, facts) !== "counts") return false;
  return place.kind !== "other" || ["branch", "tag"].includes(facts.details.ref(place.name, run) ?? "");
}

/** Not where there is a finding already, and on a pull request only for `ci.recent` after its last push or run. */
function matters(spot: BlindSpot, verdicts: Verdict[], ofPulls: PullRuns[], facts: Facts): boolean {
  const { key, place } = spot;
  if (verdicts.some((verdict) => verdict.key === key)) return false;
  if (place.kind === "pull") {
    const runs = ofPulls.find(({ pull }) => pull === place.pull)?.atHead ?? [];
    const times = runs.length > 0 ? runs.map(({ updatedAt }) => updatedAt) : [place.pull.pushedAt];
    if (Math.max(...times) <= facts.recentSince) return false;
  }
  return counts(spot, spot.run, facts);
}
