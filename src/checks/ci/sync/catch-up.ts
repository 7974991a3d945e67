import { type Run, type RunPage, UNCOUNTED } from "../../../github/actions.ts";
import { faults } from "../../../github/faults.ts";
import type { Cause } from "../../../ledger/types.ts";
import { listingPage, MOST_PAGES, RUNS_A_PAGE } from "../listing.ts";
import { byCreation, type Moment } from "../runs.ts";
import type { Survey } from "./survey.ts";

const FEW_PAGES = 4;
const MOST_PAGES_TO_END = 40;

const TOO_MANY_RECENT: Cause = {
  key: "too-many-runs",
  reason: `ci.recent reaches back past the newest ${RUNS_A_PAGE * MOST_PAGES} runs, so some branches were not seen`,
  mend: "It passes as beats catch up, or at once with a shorter ci.recent.",
  needsUser: false,
};

/** Reads the listing back to the last run seen. Tells whether it read all runs. */
export async function catchUp(survey: Survey, firstPage: RunPage): Promise<boolean> {
  const { history } = survey.notes;
  let page = firstPage;
  survey.add(page.runs, { current: true });
  for (let number = 1; ; number++) {
    const [oldest] = page.runs.toSorted(byCreation);
    if ((await isLastPage(survey, number, page)) || !oldest) {
      Object.assign(history, { floor: 0, newest: newestOf(firstPage.runs) });
      return true;
    }
    if (number === MOST_PAGES || isFarEnough(survey, oldest, page.total)) {
      stopAt(survey, oldest, firstPage);
      return false;
    }
    page = await nextPage(survey, number + 1, page);
  }
}

/** The total can count runs that are gone, so a short page is the last if nothing follows it. Else runs are missing. */
async function isLastPage({ rest, places }: Survey, number: number, { runs, total }: RunPage): Promise<boolean> {
  // Where all runs are gone, they have left no commit red.
  const isRed = () => [...places.watched, ...places.pulls].some(({ head }) => head.rollup === "red");
  if (number === 1 && runs.length === 0 && total > 0 && isRed()) throw faults.partial();
  if (number * RUNS_A_PAGE >= total) return true;
  if (runs.length >= RUNS_A_PAGE) return false;
  if ((await rest.recall(listingPage(number + 1), 0)).runs.length > 0) throw faults.partial();
  return true;
}

function isFarEnough({ notes, places, recentSince }: Survey, oldest: Run, total: number): boolean {
  const { newest } = notes.history;
  if (newest) return byCreation(oldest, newest) <= 0;
  // Reading to the end spares a search for each workflow and a request for each pull request.
  const pagesWorthReading = Math.min(FEW_PAGES + places.pulls.length, MOST_PAGES_TO_END);
  return oldest.createdAt < recentSince && total > pagesWorthReading * RUNS_A_PAGE;
}

/** If the pages did not reach what was read before, nothing below them is known any more. */
function stopAt(survey: Survey, oldest: Run, firstPage: RunPage): void {
  const { history } = survey.notes;
  const leavesGap = !history.newest || byCreation(oldest, history.newest) > 0;
  if (leavesGap) Object.assign(history, { floor: oldest.createdAt, searched: [], isTraced: false, heads: {} });
  history.newest = newestOf(firstPage.runs);
  if (history.floor > survey.recentSince) survey.cause ??= TOO_MANY_RECENT;
}

/** Pages are read in turn: a run that arrives meanwhile then repeats another, and hides none. */
async function nextPage(survey: Survey, number: number, previous: RunPage): Promise<RunPage> {
  const { rest } = survey;
  const resource = listingPage(number);
  const wasAhead = rest.wasAskedAhead(resource);
  const early = await rest.recall(resource, 0);
  // One that was asked for ahead can be older than the page before it, which only an exact total rules out.
  const mayBeOlder = wasAhead && (early.total < previous.total || early.total === UNCOUNTED);
  const page = mayBeOlder ? await rest.once(resource) : early;
  survey.add(page.runs);
  return page;
}

function newestOf(runs: Run[]): Moment | null {
  const newest = runs.toSorted(byCreation).at(-1);
  return newest ? { id: newest.id, createdAt: newest.createdAt } : null;
}
