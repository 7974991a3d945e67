import { actions, type Run, verdictOf } from "../../github/actions.ts";
import type { Pull } from "../../github/repository.ts";
import { mayChange, worthFollowing, worthKeeping } from "./keep.ts";
import { listingPage, MOST_PAGES } from "./listing.ts";
import type { Survey } from "./survey.ts";

/** Past this many recent runs, reading their pages again is cheaper than asking for each. */
const MANY_TO_FOLLOW = 25;
const FEW_TO_FOLLOW = 5;

/** A run that ends or is re-run keeps its place in the listing, so those that have left page 1 are asked for. */
export async function followRuns(survey: Survey): Promise<void> {
  const { vanished } = survey.memory.history;
  const followed = worthFollowing(survey).filter(({ id }) => !vanished.includes(id));
  const recent = followed.filter((run) => run.createdAt > survey.recentSince);
  if (survey.unseen(recent).length > MANY_TO_FOLLOW) await survey.attempt(watchPages(survey, recent));

  await survey.attemptAll(survey.unseen(followed), async (known) => {
    const run = await survey.rest.watch(actions.run(known.id));
    if (run) survey.add([run], { current: true });
    else if (known.verdict) vanished.push(known.id);
    else survey.forget(known);
  });
}

async function watchPages(survey: Survey, wanted: Run[]): Promise<void> {
  for (let number = 2; number <= MOST_PAGES && survey.unseen(wanted).length > FEW_TO_FOLLOW; number++) {
    const { runs } = await survey.rest.watch(listingPage(number));
    survey.add(runs, { current: true });
    if (!runs.some((run) => run.createdAt > survey.recentSince)) return;
  }
}

/** Learns the runs at each pull request's head. `sawAll`: the listing was read to its end on this beat. */
export async function readHeads(survey: Survey, sawAll: boolean): Promise<void> {
  const { history } = survey.memory;
  const known = new Set(history.heads);
  history.heads = [];
  await survey.attemptAll(survey.places.atHeads(survey.runs()), async ([pull, runs]) => {
    const { sha } = pull.head;
    const watch = isUnsettled(pull, runs);
    const isHidden = survey.unseen(runs).some((run) => mayChange(run, survey.now));
    if ((!sawAll && !known.has(sha)) || (watch && isHidden)) {
      survey.add(await survey.rest.pages(watch ? "watch" : "once", (page) => actions.runsAt(sha, page)));
    }
    history.heads.push(sha);
  });
}

/** While a head is green, its rollup shows any re-run at no cost. */
function isUnsettled({ head }: Pull, runs: Run[]): boolean {
  return (
    head.rollup !== "green" ||
    runs.some((run) => !run.finished || (run.verdict !== "passed" && run.state !== "skipped"))
  );
}

/** During a re-run, and after a cancelled one, a run has its verdict in an earlier attempt that no beat may have seen. */
export async function readEarlierAttempts(survey: Survey): Promise<void> {
  const undecided = worthKeeping(survey).filter((run) => !verdictOf(run.state) && run.state !== "skipped");
  await survey.attemptAll(undecided, async (run) => {
    for (let attempt = run.attempt - 1; attempt > 0; attempt--) {
      const earlier = await survey.rest.recall(actions.attempt(run.id, attempt), Number.POSITIVE_INFINITY);
      if (earlier?.verdict) return survey.add([{ ...run, verdict: earlier.verdict }]);
    }
  });
}
