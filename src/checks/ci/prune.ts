import type { Run } from "../../github/actions.ts";
import type { Cause } from "../../ledger/types.ts";
import type { Evidence, Position } from "./evidence.ts";
import type { Facts } from "./facts.ts";
import { endOf } from "./judge/endings.ts";
import { MOST_SEARCHED } from "./judge/jobs.ts";
import type { Judged } from "./judge/judge.ts";
import { parseKey } from "./keys.ts";
import { inPlay, otherLanes, possibleReleases, watchedLanes } from "./lanes.ts";
import { CANCELLED_IN_A_ROW, laneOf, lanesOf, queuedPull } from "./runs.ts";

/** What the next beat needs: the evidence for the ledger, and the runs that are worth a place in the cache. */
export function prune(facts: Facts, judged: Judged, unchecked: Cause | null): { evidence: Evidence; runs: Run[] } {
  const isWhole = !unchecked || unchecked.hidesOnly !== undefined;
  const evidence = evidenceOf(facts, judged, unchecked, isWhole);
  return { evidence, runs: worthKeeping(facts, judged, isWhole) };
}

function evidenceOf(facts: Facts, judged: Judged, unchecked: Cause | null, isWhole: boolean): Evidence {
  const { layout, places, before, now } = facts;
  const open = new Set(facts.open.map(({ key }) => key));
  const found = new Set([...judged.troubled, ...judged.external].map(({ key }) => key));
  // What the ledger leaves open keeps its evidence.
  const stays = (key: string) =>
    !found.has(key) &&
    (!isWhole || (open.has(key) && (unchecked?.hidesOnly?.includes(key) || !endOf(key, facts, judged))));
  const kept = <T>(table: Record<string, T>) => Object.entries(table).filter(([key]) => stays(key));
  const troubles = judged.troubled.map(({ key, place, trouble }) => [
    key,
    { ...trouble, head: places.headOf(place)?.sha },
  ]);
  const off = [
    ...facts.workflows.filter(({ state }) => state !== "active").map(({ id }) => id),
    ...judged.troubled.filter(({ trouble }) => trouble.type === "switched-off").map(({ key }) => parseKey(key).topic),
  ];
  return {
    repoId: layout.id,
    // An incomplete beat may have missed a rename.
    defaultBranch: isWhole ? layout.defaultBranch : (before.defaultBranch ?? layout.defaultBranch),
    formerNames: before.formerNames,
    troubles: Object.fromEntries([...kept(before.troubles), ...troubles]),
    external: Object.fromEntries([
      ...kept(before.external),
      ...judged.external.map(({ key, failure }) => [key, failure]),
    ]),
    settled: isWhole ? settledOf(facts, judged) : before.settled,
    offUntil: { ...before.offUntil, ...Object.fromEntries(off.map((id) => [id, now])) },
  };
}

function settledOf({ places, before, recentSince }: Facts, { over }: Judged): Position[] {
  const ended = [...over.values()].map(({ run: { id, workflowId, event, branch, fork, createdAt } }) => ({
    id,
    workflowId,
    event,
    branch,
    fork,
    createdAt,
  }));
  const oldestFirst = [...before.settled, ...ended].sort((one, other) => one.id - other.id);
  const ofPulls = new Set<unknown>(places.pulls.flatMap(({ number, branch }) => [number, branch]));
  return [...new Map(oldestFirst.map((position) => [laneOf(position), position])).values()].filter(
    (position) =>
      places.isWatched(position.branch) ||
      ofPulls.has(queuedPull(position) ?? position.branch) ||
      position.createdAt > recentSince,
  );
}

/** The runs that a later verdict can depend on, beside those in the evidence. */
function worthKeeping(facts: Facts, { over }: Judged, isWhole: boolean): Run[] {
  const { places, now } = facts;
  const keep = (lane: Run[]) => [
    ...lane.filter((run) => run.finished).slice(-CANCELLED_IN_A_ROW),
    ...lane.filter((run) => run.verdict === "passed").slice(-1),
    ...inPlay(lane, now),
    // After an incomplete beat, the next one judges the same failures again.
    ...(isWhole ? [] : lane.filter((run) => run.verdict).slice(-MOST_SEARCHED)),
  ];
  const ofPulls = places.runsOfPulls(facts.runs).flatMap(({ atHead, earlier, inQueue }) => {
    const isUndecided = earlier.some(
      (run) => !run.finished || (run.verdict === "failed" && !(isWhole && over.has(run.id))),
    );
    return lanesOf([...(isUndecided ? earlier : []), ...atHead, ...inQueue]);
  });
  const lanes = [...watchedLanes(facts), ...ofPulls, ...otherLanes(facts)];
  return [...new Set([...lanes.flatMap(keep), ...possibleReleases(facts)])];
}
