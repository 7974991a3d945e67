import { createHash } from "node:crypto";
import type { Repo } from "./repo.ts";
import { type Outcome, progress, type Run } from "./run.ts";

export interface Status {
  context: string;
  state: "success" | "failure" | "error" | "pending";
  url: string | null;
  at: number;
}

export interface CheckRun {
  name: string;
  outcome: Outcome;
  app: string;
  url: string;
  at: number;
}

export class Commit {
  readonly sha: string;
  readonly createdAt: number;
  readonly runs: Run[] = [];
  readonly statuses = new Map<string, Status>();
  /** Oldest first, with those that a later one of the same name has replaced. */
  readonly everyStatus: Status[] = [];
  readonly otherAppsChecks: CheckRun[] = [];

  constructor(
    readonly repo: Repo,
    readonly parent?: Commit,
  ) {
    this.sha = createHash("sha1").update(String(repo.world.nextId())).digest("hex");
    this.createdAt = repo.world.clock.now();
    repo.commits.set(this.sha, this);
  }

  /** Sets a commit status, as another CI service does. */
  status(context: string, state: Status["state"], url: string | null = "https://ci.example.com/build/1"): this {
    const status = { context, state, url, at: this.repo.world.clock.now() };
    this.statuses.set(context, status);
    this.everyStatus.push(status);
    return this;
  }

  /** Sets a check run of an app other than Actions. */
  checkRun(name: string, outcome: Outcome, app = "other-ci"): this {
    this.otherAppsChecks.push({
      name,
      outcome,
      app,
      url: "https://ci.example.com/check/1",
      at: this.repo.world.clock.now(),
    });
    return this;
  }

  /** Actions' jobs and other apps' checks. A run is superseded by a newer one of its workflow and event. */
  checkRuns({ superseded = false } = {}): CheckRun[] {
    const runs = this.runs.filter((run) => !run.deleted).sort((one, other) => one.id - other.id);
    const newest = new Map(runs.map((run) => [`${run.workflow.id} ${run.event}`, run]));
    const jobs = (superseded ? runs : [...newest.values()]).flatMap((run) =>
      run.jobs.map(({ name, outcome }) => ({ name, outcome, app: "github-actions", url: run.url, at: run.updatedAt })),
    );
    return [...jobs, ...new Map(this.otherAppsChecks.map((check) => [check.name, check])).values()];
  }

  rollupState({ superseded = false } = {}): string | null {
    return worstState([...this.statusStates(), ...this.checkRuns({ superseded }).map(checkState)]);
  }

  statusState(): string | null {
    return worstState(this.statusStates());
  }

  private statusStates(): string[] {
    return [...this.statuses.values()].map(({ state }) => state.toUpperCase());
  }
}

function checkState({ outcome }: CheckRun): string {
  const { conclusion } = progress(outcome);
  if (!conclusion) return "PENDING";
  return ["success", "skipped", "neutral"].includes(conclusion) ? "SUCCESS" : "FAILURE";
}

function worstState(states: string[]): string | null {
  return ["FAILURE", "ERROR", "PENDING", "SUCCESS"].find((state) => states.includes(state)) ?? null;
}
