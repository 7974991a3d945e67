import type { Run } from "../../github/actions.ts";
import { causeOf, GitHubError } from "../../github/faults.ts";
import type { Reader } from "../../github/reader.ts";
import type { Layout } from "../../github/repository.ts";
import type { Cause } from "../../ledger/types.ts";
import type { Repo } from "../types.ts";
import type { Memory } from "./memory.ts";
import type { Places } from "./places.ts";
import { byCreation, merged, withoutEndedLockouts } from "./runs.ts";

/** What one beat has learned of a repository's CI so far, and whether anything eluded it. */
export class Survey {
  readonly rest: Reader;
  readonly now: number;
  /** Where `ci.recent` begins. */
  readonly recentSince: number;
  cause: Cause | null = null;
  private readonly current = new Set<number>();
  private readonly byId: Map<number, Run>;

  constructor(
    { rest, now, config }: Repo,
    readonly layout: Layout,
    readonly places: Places,
    readonly memory: Memory,
  ) {
    this.rest = rest;
    this.now = now();
    this.recentSince = config.ci.recent > 0 ? this.now - config.ci.recent : Number.POSITIVE_INFINITY;
    this.byId = new Map(memory.history.runs.map((run) => [run.id, run]));
  }

  /** Oldest first, without failures that no run of their own workflow could ever clear, and that are over. */
  runs(): Run[] {
    const runs = [...this.byId.values()].filter(({ id }) => !this.memory.mended.includes(id));
    return withoutEndedLockouts(runs.sort(byCreation));
  }

  has(id: number): boolean {
    return this.byId.has(id);
  }

  /** `current`: they came in a reply that every beat asks for. */
  add(runs: Run[], { current = false } = {}): void {
    for (const run of runs) {
      this.byId.set(run.id, merged(this.byId.get(run.id), run));
      if (current) this.current.add(run.id);
    }
  }

  /** Those that came in no such reply, and so may have changed unnoticed. */
  unseen(runs: Run[]): Run[] {
    return runs.filter(({ id }) => !this.current.has(id));
  }

  forget(run: Run): void {
    this.byId.delete(run.id);
  }

  /** Gives undefined where GitHub failed. The check goes on with the rest, and is reported as incomplete. */
  async attempt<T>(work: Promise<T>): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof GitHubError)) throw error;
      this.cause ??= causeOf(error);
      return undefined;
    }
  }

  /** Does `work` for all items at once. */
  async attemptAll<Item>(items: Item[], work: (item: Item) => Promise<unknown>): Promise<void> {
    await Promise.all(items.map((item) => this.attempt(work(item))));
  }
}
