import type { Commit } from "./commit.ts";
import type { Repo } from "./repo.ts";

export interface Workflow {
  id: number;
  name: string;
  path: string;
  state: "active" | "deleted" | "disabled_manually" | "disabled_inactivity" | "disabled_fork";
  /** Required by an organization's ruleset: it runs here, but is not one of this repository's workflows. */
  ruleset: boolean;
  /** The schedule in its file; null for none. A scheduled run makes it daily, unless it is set. */
  cron?: string | null;
}

const UNFINISHED = ["queued", "in_progress", "waiting", "pending", "requested"];

/** A conclusion, or the status of what is unfinished. Any other text is a conclusion that GitHub may add some day. */
export type Outcome =
  | "success"
  | "failure"
  | "timed_out"
  | "startup_failure"
  | "cancelled"
  | "skipped"
  | "queued"
  | "in_progress"
  | (string & {});

export interface Job {
  name: string;
  outcome: Outcome;
  /** The step that decided it. */
  step?: string;
  log?: string | Uint8Array;
  /** It passed its time limit. Its outcome is then `cancelled`, and only an annotation tells why. */
  timedOut?: boolean;
  /** How many seconds it ran. */
  seconds?: number;
}

export interface RunOptions {
  workflow?: string | Workflow;
  event?: string;
  branch?: string | null;
  tag?: string;
  commit?: Commit;
  /** How many milliseconds ago it was made. */
  ago?: number;
  /** The fork that the commit came from; null where that was deleted. */
  headRepo?: string | null;
  /** The run's own name, where it is not the workflow's. */
  name?: string | null;
  /** The job and step that share the run's outcome. `jobs` replaces all the jobs instead. */
  job?: string;
  step?: string;
  log?: Job["log"];
  timedOut?: boolean;
  jobs?: Job[];
  /** How many milliseconds it took, up to `ago`. */
  took?: number;
  /** What a `waiting` run waits for: a reviewer, or only its environment's timer. */
  waitsFor?: "reviewer" | "timer";
}

let nextJobId = 1000;

export class Run {
  readonly id: number;
  readonly workflow: Workflow;
  readonly name: string | null;
  readonly event: string;
  readonly branch: string | null;
  readonly commit: Commit;
  readonly createdAt: number;
  startedAt: number;
  updatedAt: number;
  /** The outcomes of the attempts before this one. */
  readonly earlier: Outcome[] = [];
  deleted = false;
  private readonly jobIds: Record<string, number> = {};

  constructor(
    readonly repo: Repo,
    public outcome: Outcome,
    readonly options: RunOptions,
  ) {
    const { workflow = "CI", event = "push", tag, branch = tag ?? repo.defaultBranch, ago = 0 } = options;
    this.updatedAt = repo.world.clock.ago(ago);
    this.createdAt = this.startedAt = this.updatedAt - (options.took ?? 0);
    this.id = repo.world.nextRunId(this.createdAt);
    this.workflow = typeof workflow === "string" ? repo.workflow(workflow) : workflow;
    if (event === "schedule" && this.workflow.cron === undefined) this.workflow.cron = "17 3 * * *";
    this.name = options.name === undefined ? this.workflow.name : options.name;
    this.event = event;
    this.branch = branch;
    this.commit = options.commit ?? (tag ? repo.tag(tag) : repo.head(branch ?? undefined));
    this.commit.runs.push(this);
  }

  get attempt(): number {
    return this.earlier.length + 1;
  }

  get url(): string {
    return `${this.repo.url}/actions/runs/${this.id}`;
  }

  get headRepo(): string | null {
    return this.options.headRepo === undefined ? this.repo.fullName : this.options.headRepo;
  }

  get jobs(): Job[] {
    return this.jobsOf(this.attempt);
  }

  jobsOf(attempt: number): Job[] {
    const { jobs, job = "unit-tests", step = "Run the suite", log, timedOut } = this.options;
    const outcome = this.earlier[attempt - 1] ?? this.outcome;
    if (jobs) return jobs;
    if (["startup_failure", "action_required", "pending"].includes(outcome)) return [];
    return [
      { name: "lint", outcome: outcome === "queued" ? "queued" : "success" },
      { name: job, outcome, step, log, timedOut: timedOut && outcome === "cancelled" },
    ];
  }

  /** Each attempt has jobs of its own. */
  jobId(index: number, attempt = this.attempt): number {
    const key = `${attempt} ${index}`;
    this.jobIds[key] ??= nextJobId++;
    return this.jobIds[key];
  }

  findJob(id: number): Job | undefined {
    const [attempt, index] =
      Object.entries(this.jobIds)
        .find(([, each]) => each === id)?.[0]
        .split(" ") ?? [];
    return attempt ? this.jobsOf(Number(attempt))[Number(index)] : undefined;
  }

  finish(outcome: Outcome): this {
    this.outcome = outcome;
    this.updatedAt = this.repo.world.clock.now();
    return this;
  }

  /** Keeps its id and its place in listings. */
  rerun(outcome: Outcome): this {
    this.earlier.push(this.outcome);
    this.startedAt = this.repo.world.clock.now();
    return this.finish(outcome);
  }
}

export function progress(outcome: Outcome): { status: string; conclusion: string | null } {
  if (UNFINISHED.includes(outcome)) return { status: outcome, conclusion: null };
  return { status: "completed", conclusion: outcome };
}
