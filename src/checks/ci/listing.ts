import type { Cause } from "../../findings/types.ts";
import { actions, type Run, type RunPage } from "../../github/actions.ts";
import { allPages, PAGE_SIZE } from "../../github/reader.ts";
import type { Pull } from "../../github/repository.ts";
import { mayChange, worthFollowing, worthKeeping } from "./keep.ts";
import { byCreation } from "./runs.ts";
import type { Survey } from "./survey.ts";

const RUNS_A_PAGE = 50;
const MOST_PAGES = 40;
/** Up to here, reading every run is cheaper than searching each workflow. */
const FEW_RUNS = 200;
/** Past this many runs on other branches, reading their pages again is cheaper than asking for each. */
const MANY_TO_FOLLOW = 25;

const TOO_MANY_RECENT: Cause = {
  key: "too-many-runs",
  reason: `ci.recent reaches back past the newest ${RUNS_A_PAGE * MOST_PAGES} runs, so some branches were not seen`,
  mend: "It passes as beats catch up, or at once with a shorter ci.recent.",
  needsUser: false,
};

export const listingPage = (page: number) => actions.runs(RUNS_A_PAGE, page);

/** Reads the unfiltered listing, the only current one, back to the last run seen. Tells whether it read all runs. */
export async function catchUp(survey: Survey, firstPage: RunPage): Promise<boolean> {
  const { history } = survey.memory;
  const { others } = worthFollowing(survey.runs(), survey.places, survey.recentSince, survey.now);
  const [oldestFollowed] = others.length > MANY_TO_FOLLOW ? others.toSorted(byCreation) : [];
  const joins = (oldest: Run) => history.newest !== null && byCreation(oldest, history.newest) <= 0;
  const isFollowing = (oldest: Run) => oldestFollowed !== undefined && byCreation(oldest, oldestFollowed) > 0;
  const isFarEnough = (oldest: Run) =>
    history.newest ? joins(oldest) : oldest.createdAt < survey.recentSince && firstPage.total > FEW_RUNS;

  let page = firstPage;
  survey.add(page.runs, { current: true });
  for (let number = 1; ; number++) {
    const [oldest] = page.runs.toSorted(byCreation);
    const isEnd = !oldest || page.runs.length < RUNS_A_PAGE || number * RUNS_A_PAGE >= page.total;
    if (isEnd || number === MOST_PAGES || (isFarEnough(oldest) && !isFollowing(oldest))) {
      if (isEnd) history.floor = 0;
      else if (!joins(oldest)) Object.assign(history, { floor: oldest.createdAt, searched: [], heads: {} });
      history.newest = newestOf(firstPage.runs) ?? history.newest;
      if (history.floor > survey.recentSince) survey.cause ??= TOO_MANY_RECENT;
      return isEnd;
    }
    page = await nextPage(survey, number + 1, page, { watch: isFollowing(oldest) });
  }
}

/** Pages are read in turn: a run that arrives meanwhile then repeats another, and hides none. */
async function nextPage(survey: Survey, number: number, previous: RunPage, { watch }: { watch: boolean }) {
  const watched = watch ? await survey.rest.watch(listingPage(number)) : null;
  // One that was asked for ahead can be older than the page before it.
  const page = watched && watched.total >= previous.total ? watched : await survey.rest.once(listingPage(number));
  survey.add(page.runs, { current: watch });
  return page;
}

function newestOf(runs: Run[]) {
  const newest = runs.toSorted(byCreation).at(-1);
  return newest && { id: newest.id, createdAt: newest.createdAt };
}

/** A re-run keeps its place in the listing, so runs that have left the pages just read are asked for by id. */
export async function followRuns(survey: Survey): Promise<void> {
  const { history } = survey.memory;
  const { watched, others } = worthFollowing(survey.runs(), survey.places, survey.recentSince, survey.now);
  const unseen = [...watched, ...others].filter(({ id }) => !survey.current.has(id) && !history.vanished.includes(id));
  await survey.attemptAll(unseen, async (known) => {
    const run = await survey.rest.watch(actions.run(known.id));
    if (run) survey.add([run], { current: true });
    else if (known.verdict) history.vanished.push(known.id);
    else survey.forget(known);
  });
}

/** Learns the runs at each pull request's head. `sawAll`: the listing was read to its end on this beat. */
export async function readHeads(survey: Survey, sawAll: boolean): Promise<void> {
  const { history } = survey.memory;
  const known = history.heads;
  history.heads = {};
  await survey.attemptAll(survey.places.atHeads(survey.runs()), async ([pull, runs]) => {
    const { sha } = pull.head;
    const watch = isUnsettled(pull, runs);
    const isHidden = runs.some((run) => !survey.current.has(run.id) && mayChange(run, survey.now));
    if ((!sawAll && !known[sha]) || (watch && isHidden)) survey.add(await runsAt(survey, sha, { watch }));
    history.heads[sha] = known[sha] ?? survey.now;
  });
}

/** While a head is green, its rollup shows any re-run at no cost. */
function isUnsettled({ head }: Pull, runs: Run[]): boolean {
  return (
    head.rollup !== "green" ||
    runs.some((run) => !run.finished || (run.verdict !== "passed" && run.state !== "skipped"))
  );
}

export function runsAt({ rest }: Survey, sha: string, { watch }: { watch: boolean }): Promise<Run[]> {
  return allPages(async (page) => {
    const listing = actions.runs(PAGE_SIZE, page, { head_sha: sha });
    return (await (watch ? rest.watch(listing) : rest.once(listing))).runs;
  });
}

/** A run first seen during a re-run, or after a cancelled one, has its verdict in an earlier attempt. */
export async function readEarlierAttempts(survey: Survey): Promise<void> {
  const kept = worthKeeping(survey.runs(), survey.places, survey.recentSince, survey.now);
  const undecided = kept.filter((run) => run.attempt > 1 && !run.verdict && run.state !== "skipped");
  await survey.attemptAll(undecided, async ({ id, attempt }) => {
    for (let earlier = attempt - 1; earlier > 0; earlier--) {
      const run = await survey.rest.recall(actions.attempt(id, earlier), Number.POSITIVE_INFINITY);
      if (run?.verdict) return survey.add([run]);
    }
  });
}
