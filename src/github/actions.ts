import { parseDocument } from "yaml";
import * as z from "zod";
import { MINUTE } from "../system/duration.ts";
import { encodePath, PAGE_SIZE, resource } from "./reader.ts";
import { timestamp } from "./replies.ts";

const FAILING = ["failure", "timed_out", "startup_failure"];
/** GitHub may count runs no further, and say "2,500+". */
const MOST_COUNTED = 2500;
/** Stands for a total that GitHub did not count. */
export const UNCOUNTED = Number.MAX_SAFE_INTEGER;

export interface Run {
  id: number;
  attempt: number;
  workflowId: number;
  name: string | null;
  path: string;
  event: string;
  /** A branch or tag. */
  branch: string | null;
  sha: string;
  /** Its commit is this repository's, not a fork's. */
  own: boolean;
  /** `owner/name` of the fork that has its commit, unless that is deleted. */
  fork?: string;
  /** The conclusion or, while there is none, the status. */
  state: string;
  finished: boolean;
  /** That of the latest attempt that gave one. */
  verdict: "passed" | "failed" | null;
  createdAt: number;
  startedAt: number;
  updatedAt: number;
  /** The jobs that made its verdict a failure, once they have been looked up. */
  failedJobs?: Job[];
}

export interface Job {
  id?: number;
  name: string;
  /** The conclusion or, while there is none, the status. */
  state: string;
  finished: boolean;
  /** The step in which it failed or was stopped. */
  step: string | null;
  url: string | null;
  /** How long it ran, where GitHub says. */
  duration?: number;
}

export interface RunFilter {
  branch?: string;
  event?: string;
  status?: string;
}

export function verdictOf(conclusion: string | null): Run["verdict"] {
  if (conclusion === "success") return "passed";
  return FAILING.includes(conclusion ?? "") ? "failed" : null;
}

const repository = z.object({ id: z.number(), full_name: z.string().optional() });

const run = z
  .object({
    id: z.number(),
    run_attempt: z.number().default(1),
    workflow_id: z.number(),
    name: z.string().nullish(),
    path: z.string().default(""),
    event: z.string(),
    head_branch: z.string().nullable(),
    head_sha: z.string(),
    repository,
    head_repository: repository.nullish(),
    status: z.string().nullable(),
    conclusion: z.string().nullable(),
    created_at: timestamp,
    run_started_at: timestamp.nullish(),
    updated_at: timestamp,
  })
  .transform((raw): Run => {
    const finished = raw.status === "completed";
    // Only a pull request can come from a fork, so nothing else is disowned for lack of a head repository.
    const own = raw.head_repository
      ? raw.head_repository.id === raw.repository.id
      : !raw.event.startsWith("pull_request");
    return {
      id: raw.id,
      attempt: raw.run_attempt,
      workflowId: raw.workflow_id,
      name: raw.name ?? null,
      // It can end in the ref that the file was read at.
      path: raw.path.replace(/(\.ya?ml)@.*/, "$1"),
      event: raw.event,
      branch: raw.head_branch,
      sha: raw.head_sha,
      own,
      fork: own ? undefined : raw.head_repository?.full_name,
      state: (finished ? raw.conclusion : raw.status) ?? "unknown",
      finished,
      verdict: finished ? verdictOf(raw.conclusion) : null,
      createdAt: raw.created_at,
      startedAt: raw.run_started_at ?? raw.created_at,
      updatedAt: raw.updated_at,
    };
  });

const total = z
  .union([z.number(), z.string().regex(/^[\d,]+\+$/)])
  .transform((count) => (typeof count === "string" || count === MOST_COUNTED ? UNCOUNTED : count));

const runPage = z
  .object({ total_count: total, workflow_runs: z.array(run) })
  .transform((page) => ({ total: page.total_count, runs: page.workflow_runs }));

export type RunPage = z.output<typeof runPage>;

const workflow = z.object({ id: z.number(), name: z.string(), path: z.string(), state: z.string() });

export type Workflow = z.output<typeof workflow>;

const step = z.object({ name: z.string(), conclusion: z.string().nullable().default(null) });

const job = step
  .extend({
    id: z.number(),
    status: z.string(),
    html_url: z.string().nullish(),
    steps: z.array(step).nullish(),
    started_at: timestamp.nullish(),
    completed_at: timestamp.nullish(),
  })
  .transform((raw): Job => {
    const last = raw.steps?.find(({ conclusion }) => verdictOf(conclusion) === "failed" || conclusion === "cancelled");
    return {
      id: raw.id,
      name: raw.name,
      state: raw.conclusion ?? raw.status,
      finished: raw.conclusion !== null,
      step: last?.name ?? null,
      url: raw.html_url ?? null,
      duration: raw.started_at && raw.completed_at ? raw.completed_at - raw.started_at : undefined,
    };
  });

const jobPage = z
  .object({ total_count: z.number(), jobs: z.array(job) })
  .transform(({ total_count: total, jobs }) => ({ total, jobs }))
  .nullable();

const timeoutNotes = z
  .array(z.object({ message: z.string().nullable() }))
  .transform((notes) => notes.map(({ message }) => /exceeded the maximum execution time/.test(message ?? "")));

const environment = z
  .object({
    environment: z.object({ name: z.string() }),
    reviewers: z.array(z.unknown()),
    current_user_can_approve: z.boolean().default(false),
    wait_timer: z.number().default(0),
  })
  .transform((raw) => ({
    name: raw.environment.name,
    needsPerson: raw.reviewers.length > 0 || raw.current_user_can_approve,
    timer: raw.wait_timer * MINUTE,
  }));

export type Environment = z.output<typeof environment>;

const deployments = z.array(environment).nullable();

const triggers = z.object({ on: z.object({ schedule: z.array(z.object({ cron: z.string() })) }) });

const crons = z
  .object({ content: z.string() })
  .transform(({ content }) => {
    const file = parseDocument(Buffer.from(content, "base64").toString());
    return file.errors.length > 0
      ? null
      : (triggers.safeParse(file.toJS()).data?.on.schedule.map(({ cron }) => cron) ?? []);
  })
  .nullable();

const workflowPage = z.object({ workflows: z.array(workflow) }).transform((page) => page.workflows);
const runList = runPage.transform((page) => page.runs);
const optionalRun = run.nullable();
const optionalWorkflow = workflow.nullable();

/** GitHub Actions in one repository. A listing filtered by branch, event or status can be weeks stale. */
export const actions = {
  runs(size: number, page: number, filter: RunFilter = {}, workflowId?: number) {
    const path = workflowId === undefined ? "/actions/runs" : `/actions/workflows/${workflowId}/runs`;
    return resource(path, { ...filter, exclude_pull_requests: "true", per_page: size, page }, runPage);
  },
  runsAt: (head_sha: string, page: number) =>
    resource("/actions/runs", { head_sha, exclude_pull_requests: "true", per_page: PAGE_SIZE, page }, runList),
  run: (id: number) => resource(`/actions/runs/${id}`, {}, optionalRun),
  attempt: (id: number, attempt: number) => resource(`/actions/runs/${id}/attempts/${attempt}`, {}, optionalRun),
  /** Those of the latest attempt, unless another is named. Null for a run that is gone. */
  jobs: (id: number, page: number, attempt?: number) =>
    resource(
      `/actions/runs/${id}${attempt ? `/attempts/${attempt}` : ""}/jobs`,
      { per_page: PAGE_SIZE, page },
      jobPage,
    ),
  /** For each of a job's annotations, whether it tells of a timeout. Fine-grained tokens may not read them. */
  timeoutNotes: (jobId: number, page: number) =>
    resource(`/check-runs/${jobId}/annotations`, { per_page: PAGE_SIZE, page }, timeoutNotes),
  /** The environments that a `waiting` run waits for. */
  deployments: (id: number) => resource(`/actions/runs/${id}/pending_deployments`, {}, deployments),
  /** The schedules in a workflow's file on the default branch. Null where the file is missing or is not YAML. */
  crons: (path: string) => resource(`/contents/${encodePath(path)}`, {}, crons),
  workflows: (page: number) => resource("/actions/workflows", { per_page: PAGE_SIZE, page }, workflowPage),
  /** Null for a workflow that an organization's ruleset runs here. */
  workflow: (id: number) => resource(`/actions/workflows/${id}`, {}, optionalWorkflow),
};
