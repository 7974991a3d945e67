import { actions, type Run, type RunFilter, type Workflow } from "../../../github/actions.ts";
import { GitHubError } from "../../../github/faults.ts";
import { PAGE_SIZE } from "../../../github/reader.ts";
import { standingOfWorkflow } from "../judge/counting.ts";
import { WATCHED_EVENTS } from "../places.ts";
import { byCreation, isCi } from "../runs.ts";
import type { Survey } from "./survey.ts";

const PAGES_BEFORE_INDEX = 2;
const MOST_PAGES = 10;
const SAMPLE = 20;

/** Finds the verdicts on watched branches that lie below what the repository's listing was read to. */
export async function searchBuried(survey: Survey, recalled: Promise<Workflow[]>): Promise<void> {
  const { history } = survey.notes;
  if (history.floor === 0) return;
  const workflows = (await recalled).filter(
    (each) => isCi(each) && standingOfWorkflow(each, survey.places) === "counts",
  );
  history.searched = history.searched.filter((id) => workflows.some((workflow) => workflow.id === id));
  const unsearched = workflows.filter(({ id }) => !history.searched.includes(id));
  await survey.attemptAll(unsearched, async ({ id }) => {
    await new Search(survey, id).run();
    history.searched.push(id);
  });
}

/** Finds what else counts however old it is: waiting deploys, and pull requests' runs in a queue or at earlier heads. */
export async function traceBuried(survey: Survey): Promise<void> {
  const { notes, places, rest } = survey;
  if (notes.history.floor === 0 || notes.history.isTraced) return;
  const isUndecided = (runs: Run[]) =>
    !runs.some(({ event }) => event === "pull_request") || runs.some(({ verdict }) => !verdict);
  const undecided = places.runsOfPulls(survey.runs).filter(({ atHead }) => isUndecided(atHead));
  const filters: RunFilter[] = [
    { status: "waiting" },
    ...(places.pulls.length > 0 ? [{ event: "merge_group" }] : []),
    ...undecided.map(({ pull }) => ({ branch: pull.branch })),
  ];
  await survey.attemptAll(filters, async (filter) =>
    survey.add((await rest.once(actions.runs(PAGE_SIZE, 1, filter))).runs),
  );
  notes.history.isTraced = !survey.hasFailed;
}

/** A workflow's own listing is current but can be endless. Filtered ones are short, but come from an index that lags. */
class Search {
  private readonly found: Run[] = [];

  constructor(
    private readonly survey: Survey,
    private readonly workflowId: number,
  ) {}

  async run(): Promise<void> {
    for (let page = 1; page <= MOST_PAGES; page++) {
      const { runs, total } = await this.survey.rest.once(actions.runs(PAGE_SIZE, page, {}, this.workflowId));
      this.found.push(...runs);
      const [oldest] = runs.toSorted(byCreation);
      if (!oldest || page * PAGE_SIZE >= total) return this.survey.add(this.found);
      if (page >= PAGES_BEFORE_INDEX && (await this.indexReaches(oldest))) {
        const { places, evidence } = this.survey;
        const names = [...places.watched.map(({ name }) => name), ...Object.keys(evidence.formerNames)];
        await Promise.all(names.map((name) => this.searchBranch(name)));
        return this.survey.add(this.found);
      }
    }
    throw new GitHubError({
      key: "buried",
      reason: `A workflow's last verdict may lie under more than ${MOST_PAGES * PAGE_SIZE} runs, and GitHub's search is behind`,
      mend: null,
      needsUser: false,
    });
  }

  /** If it does, the index and the pages already read leave no gap between them. */
  private async indexReaches(oldest: Run): Promise<boolean> {
    const indexed = await this.filtered({ event: oldest.event }, 1);
    return indexed.some((run) => byCreation(run, oldest) >= 0);
  }

  private async searchBranch(branch: string): Promise<void> {
    const sample = await this.filtered({ branch }, SAMPLE);
    if (sample.length < SAMPLE) return;
    await Promise.all(WATCHED_EVENTS.map((event) => this.searchLane(branch, event)));
  }

  private async searchLane(branch: string, event: string): Promise<void> {
    const isDecided = () =>
      this.found.some((run) => run.verdict && run.own && run.branch === branch && run.event === event);
    if (isDecided()) return;
    const sample = await this.filtered({ branch, event }, SAMPLE);
    if (sample.length < SAMPLE || isDecided()) return;
    await Promise.all(["success", "failure", "timed_out"].map((status) => this.filtered({ branch, event, status }, 1)));
  }

  private async filtered(filter: RunFilter, size: number): Promise<Run[]> {
    const { runs } = await this.survey.rest.once(actions.runs(size, 1, filter, this.workflowId));
    this.found.push(...runs);
    return runs;
  }
}
