import * as z from "zod";
import { PAGE_SIZE, resource } from "./reader.ts";
import { timestamp } from "./replies.ts";

const FAILING = ["failure", "timed_out", "startup_failure"];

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
  /** The conclusion or, while there is none, the status. */
  state: string;
  finished: boolean;
  /** That of the latest attempt that gave one. */
  verdict: "passed" | "failed" | null;
  createdAt: number;
  startedAt: number;
  updatedAt: number;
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

const repository = z.object({ id: z.number() });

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
    return {
      id: raw.id,
      attempt: raw.run_attempt,
      workflowId: raw.workflow_id,
      name: raw.name ?? null,
      path: raw.path,
      event: raw.event,
      branch: raw.head_branch,
      sha: raw.head_sha,
      // Only a pull request can come from a fork, so nothing else is disowned for lack of a head repository.
      own: raw.head_repository ? raw.head_repository.id === raw.repository.id : !raw.event.startsWith("pull_request"),
      state: (finished ? raw.conclusion : raw.status) ?? "unknown",
      finished,
      verdict: finished ? verdictOf(raw.conclusion) : null,
      createdAt: raw.created_at,
      startedAt: raw.run_started_at ?? raw.created_at,
      updatedAt: raw.updated_at,
    };
  });

const runPage = z
  .object({ total_count: z.number(), workflow_runs: z.array(run) })
  .transform((page) => ({ total: page.total_count, runs: page.workflow_runs }));

export type RunPage = z.output<typeof runPage>;

const workflow = z.object({ id: z.number(), name: z.string(), path: z.string(), state: z.string() });

export type Workflow = z.output<typeof workflow>;

const step = z.object({ name: z.string(), conclusion: z.string().nullable() });
const job = step.extend({ id: z.number(), html_url: z.string().nullish(), steps: z.array(step).nullish() });

export interface Job {
  id: number;
  name: string;
  failed: boolean;
  step: string | null;
  url: string | null;
}

const jobPage = z.object({ jobs: z.array(job) }).transform(({ jobs }) =>
  jobs.map(({ id, name, conclusion, steps, html_url }): Job => {
    const failingStep = steps?.find((each) => verdictOf(each.conclusion) === "failed");
    return {
      id,
      name,
      failed: verdictOf(conclusion) === "failed",
      step: failingStep?.name ?? null,
      url: html_url ?? null,
    };
  }),
);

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
  jobs: (id: number, page: number) => resource(`/actions/runs/${id}/jobs`, { per_page: PAGE_SIZE, page }, jobPage),
  workflows: (page: number) => resource("/actions/workflows", { per_page: PAGE_SIZE, page }, workflowPage),
  /** Null for a workflow that an organization's ruleset runs here. */
  workflow: (id: number) => resource(`/actions/workflows/${id}`, {}, optionalWorkflow),
};
