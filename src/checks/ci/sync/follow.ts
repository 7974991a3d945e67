import { actions, type Run, verdictOf } from "../../../github/actions.ts";
import { recordedRuns } from "../evidence.ts";
import { hasFailed } from "../judge/jobs.ts";
import { inPlay, mayChange, otherLanes, possibleReleases, watchedLanes } from "../lanes.ts";
import { listingPage, MOST_PAGES } from "../listing.ts";
import { isOverdue, laneOf, lanesOf } from "../runs.ts";
import type { Heads } from "./heads.ts";
import type { Lookups } from "./lookups.ts";
import type { Survey } from "./survey.ts";

/** Past this many runs, reading their pages again is cheaper than asking for each. */
const MANY_TO_FOLLOW = 25;
const FEW_TO_FOLLOW = 5;

/** A run that ends or is re-run keeps its place in the listing, so those that have left page 1 are asked for. */
export async function followRuns(survey: Survey, heads: Heads, lookups: Lookups): Promise<void> {
  const { recentSince, places } = survey;
  const followed = await withoutIdle(survey.unseen(worthFollowing(survey, heads)), survey, lookups);
  const close = followed.filter((run) => run.createdAt > recentSince || !run.finished);
  if (close.length > MANY_TO_FOLLOW) await survey.attempt(watchPages(survey, close));

  // Green runs of other branches that lie below even those pages are too many to ask for.
  const isMinor = (run: Run) => run.state === "success" && !places.isWatched(run.branch);
  const left = survey.unseen(followed);
  const asked = [...left.filter((run) => !isMinor(run)), ...left.filter(isMinor).slice(-MANY_TO_FOLLOW)];
  await survey.attemptAll(asked, async (known) => {
    const run = await survey.rest.watch(actions.run(known.id));
    if (run) survey.add([run], { current: true });
    else survey.lose(known);
  });
}

/** The runs whose end or re-run would change a verdict, except those at pull requests' heads. */
function worthFollowing(survey: Survey, heads: Heads): Run[] {
  const { runs, places, recentSince, evidence, notes, now } = survey;
  const seen = { runs, places, recentSince };
  const ofPulls = places.runsOfPulls(runs);
  const recorded = new Set(recordedRuns(evidence).map(({ id }) => id));
  const isRecorded = ({ id }: Run) => recorded.has(id);
  const lanes = [
    ...watchedLanes(seen),
    ...otherLanes({ ...seen, runs: runs.filter((run) => !places.hasPull(run.branch)) }),
    ...ofPulls.flatMap(({ inQueue }) => lanesOf(inQueue)),
  ];
  const wanted = [
    ...lanes.flatMap((lane) => [
      ...inPlay(lane, now),
      ...lane.filter((run) => isRecorded(run) && (run.failedJobs || !run.finished)),
    ]),
    ...possibleReleases(seen).filter((run) => !run.finished || isRecorded(run)),
    ...ofPulls.flatMap(({ pull, atHead, earlier }) => {
      const isDecided = (run: Run) => atHead.some((other) => other.verdict && laneOf(other) === laneOf(run));
      const mayCarry = (run: Run) => !run.finished || (run.verdict === "failed" && heads.isDue(pull.head));
      return lanesOf(earlier).flatMap((lane) => inPlay(lane, now).filter((run) => mayCarry(run) && !isDecided(run)));
    }),
  ];
  return [...new Set(wanted)].filter((run) => mayChange(run, now) && !notes.history.vanished.includes(run.id));
}

/** GitHub leaves some runs in progress for weeks after their last job passed. Those can no longer fail. */
export async function withoutIdle(runs: Run[], { now, evidence }: Survey, lookups: Lookups): Promise<Run[]> {
  const overdue = runs.filter((run) => run.state === "in_progress" && !run.verdict && isOverdue(run, now));
  if (overdue.length <= FEW_TO_FOLLOW) return runs;
  // The newest may yet fix a failure by ending.
  const troubled = new Set(recordedRuns(evidence).map((run) => `${run.workflowId} ${run.branch}`));
  const awaited = lanesOf(overdue).flatMap((lane) =>
    lane.slice(-1).filter((run) => troubled.has(`${run.workflowId} ${run.branch}`)),
  );
  const idle = await lookups.settle(() =>
    overdue.filter((run) => {
      const jobs = lookups.jobs(run, { forShow: true });
      return jobs?.length && jobs.every((job) => job.finished && !hasFailed(job)) && !awaited.includes(run);
    }),
  );
  return runs.filter((run) => !idle.includes(run));
}

async function watchPages(survey: Survey, wanted: Run[]): Promise<void> {
  const most = Math.min(MOST_PAGES, wanted.length / 2);
  for (let number = 2; number <= most; number++) {
    const left = survey.unseen(wanted);
    if (left.length <= FEW_TO_FOLLOW) return;
    const { runs } = await survey.rest.watch(listingPage(number));
    survey.add(runs, { current: true });
    const oldest = Math.min(...left.map(({ createdAt }) => createdAt));
    if (!runs.some((run) => run.createdAt >= oldest)) return;
  }
}

/** During a re-run, and after a cancelled one, a run has its verdict in an earlier attempt that no beat may have seen. */
export async function readEarlierAttempts(survey: Survey): Promise<void> {
  const { runs, places, recentSince, now } = survey;
  const seen = { runs, places, recentSince };
  const ofPulls = places.runsOfPulls(runs).flatMap(({ atHead, inQueue }) => lanesOf([...atHead, ...inQueue]));
  const undecided = [...watchedLanes(seen), ...otherLanes(seen), ...ofPulls]
    .flatMap((lane) => inPlay(lane, now))
    .filter((run) => !verdictOf(run.state) && run.state !== "skipped");
  const recorded = new Map(recordedRuns(survey.evidence).map(({ id, attempt }) => [id, attempt]));
  await survey.attemptAll(undecided, async (run) => {
    // What came before an attempt that was found to have failed, if only by a job, no longer counts.
    for (let attempt = run.attempt - 1; attempt >= (recorded.get(run.id) ?? 1); attempt--) {
      const earlier = await survey.rest.recall(actions.attempt(run.id, attempt), Number.POSITIVE_INFINITY);
      if (earlier?.verdict) return survey.add([{ ...run, verdict: earlier.verdict }]);
    }
  });
}
