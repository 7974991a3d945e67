import type { Run } from "../../../github/actions.ts";
import { causeOf, GitHubError } from "../../../github/faults.ts";
import type { Reader } from "../../../github/reader.ts";
import type { Layout } from "../../../github/repository.ts";
import type { Cause } from "../../../ledger/types.ts";
import type { Repo } from "../../types.ts";
import { type Evidence, recordedRuns } from "../evidence.ts";
import type { Places } from "../places.ts";
import { byCreation, isCi, merged } from "../runs.ts";
import type { Notes } from "./notes.ts";

/** What one beat has read of a repository's runs so far, and whether anything eluded it. */
export class Survey {
  readonly rest: Reader;
  readonly now: number;
  /** Where `ci.recent` begins. */
  readonly recentSince: number;
  cause: Cause | null = null;
  /** A request has failed. */
  hasFailed = false;
  private readonly current = new Set<number>();
  private readonly byId: Map<number, Run>;

  constructor(
    { rest, now, config }: Repo,
    readonly layout: Layout,
    readonly places: Places,
    readonly notes: Notes,
    readonly evidence: Evidence,
  ) {
    this.rest = rest;
    this.now = now();
    this.recentSince = config.ci.recent > 0 ? this.now - config.ci.recent : Number.POSITIVE_INFINITY;
    this.byId = new Map(notes.history.runs.map((run) => [run.id, run]));
    this.add(recordedRuns(evidence));
  }

  /** Oldest first. */
  get runs(): Run[] {
    return [...this.byId.values()].map((run) => this.underTodaysName(run)).sort(byCreation);
  }

  /** Runs keep the name that their branch had. */
  underTodaysName<T extends Pick<Run, "branch" | "createdAt" | "event">>(run: T): T {
    const isRenamed =
      run.createdAt <= Number(this.evidence.formerNames[run.branch ?? ""]) && !run.event.startsWith("pull_request");
    return isRenamed ? { ...run, branch: this.layout.defaultBranch } : run;
  }

  /** `current`: they came in a reply that every beat asks for. */
  add(runs: Run[], { current = false } = {}): void {
    for (const run of runs.filter(isCi)) {
      this.byId.set(run.id, merged(this.byId.get(run.id), run));
      if (current) this.current.add(run.id);
    }
  }

  /** Those that came in no such reply, and so may have changed unnoticed. */
  unseen(runs: Run[]): Run[] {
    return runs.filter(({ id }) => !this.current.has(id));
  }

  /** A run that GitHub no longer has keeps its verdict. Without one it is nothing. */
  lose(run: Run): void {
    if (run.verdict) this.notes.history.vanished.push(run.id);
    else this.byId.delete(run.id);
  }

  /** Gives undefined where GitHub failed. The check goes on with the rest, and is reported as incomplete. */
  async attempt<T>(work: Promise<T>): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      this.fail(error);
      return undefined;
    }
  }

  /** Does `work` for all items at once. */
  async attemptAll<Item>(items: Item[], work: (item: Item) => Promise<unknown>): Promise<void> {
    await Promise.all(items.map((item) => this.attempt(work(item))));
  }

  fail(error: unknown): void {
    if (!(error instanceof GitHubError)) throw error;
    this.cause ??= causeOf(error);
    this.hasFailed = true;
  }
}
