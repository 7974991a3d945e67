import { actions, type Run, type RunFilter, type Workflow } from "../../github/actions.ts";
import { GitHubError } from "../../github/faults.ts";
import { PAGE_SIZE } from "../../github/reader.ts";
import { WATCHED_EVENTS } from "./places.ts";
import { byCreation } from "./runs.ts";
import type { Survey } from "./survey.ts";
import { isCounted } from "./workflows.ts";

const PAGES_BEFORE_INDEX = 2;
const MOST_PAGES = 10;
const SAMPLE = 20;

/** Finds the verdicts on watched branches that lie below what the repository's listing was read to. */
export async function searchBuried(survey: Survey, recalled: Promise<Workflow[]>): Promise<void> {
  const { history } = survey.memory;
  if (history.floor === 0) return;
  // Dependabot's and Pages' own workflows never decide.
  const workflows = (await recalled).filter(
    (each) => isCounted(each, survey.places) && !each.path.startsWith("dynamic/"),
  );
  history.searched = history.searched.filter((id) => workflows.some((workflow) => workflow.id === id));
  const unsearched = workflows.filter(({ id }) => !history.searched.includes(id));
  await survey.attemptAll(unsearched, async ({ id }) => {
    await new Search(survey, id).run();
    history.searched.push(id);
  });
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
        await Promise.all(this.survey.places.watched.map(({ name }) => this.searchBranch(name)));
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
