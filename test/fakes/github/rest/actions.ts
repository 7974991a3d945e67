import { basename } from "node:path";
import type { Reply } from "../../exchange.ts";
import type { Repo } from "../world/repo.ts";
import { type Job, progress, type Run, type Workflow } from "../world/run.ts";
import { timestamp } from "../world/world.ts";
import { type Call, ok, page, type RepoRoute } from "./call.ts";
import { apiUrl, describeRepoBriefly, describeSource, describeUser, linksBelow } from "./shapes.ts";

export const actionsRoutes: RepoRoute[] = [
  [/^\/actions\/runs$/, "actions", (call, repo) => listRuns(call, repo)],
  [/^\/actions\/runs\/(\d+)$/, "actions", getRun],
  [/^\/actions\/runs\/(\d+)\/attempts\/(\d+)$/, "actions", getAttempt],
  [/^\/actions\/runs\/(\d+)\/jobs$/, "actions", listJobs],
  [/^\/actions\/runs\/(\d+)\/attempts\/(\d+)\/jobs$/, "actions", listJobs],
  [/^\/actions\/runs\/(\d+)\/pending_deployments$/, "actions", listPendingDeployments],
  [/^\/check-runs\/(\d+)\/annotations$/, "checks", listAnnotations],
  [/^\/contents\/(.+)$/, "contents", getWorkflowFile],
  [/^\/actions\/workflows$/, "actions", listWorkflows],
  [/^\/actions\/workflows\/([^/]+)$/, "actions", getWorkflow],
  [/^\/actions\/workflows\/([^/]+)\/runs$/, "actions", listWorkflowRuns],
];

const FILTERS: Record<string, (run: Run, value: string) => boolean> = {
  branch: (run, branch) => run.branch === branch,
  event: (run, event) => run.event === event,
  status: (run, status) => Object.values(progress(run.outcome)).includes(status),
  head_sha: (run, sha) => run.commit.sha === sha,
  created: (run, range) => isWithin(timestamp(run.createdAt), range),
};
const FROM_SEARCH_INDEX = ["branch", "event", "status"];
const MAX_FILTERED_RESULTS = 1000;
const MOST_COUNTED = 2500;

function listRuns(call: Call, repo: Repo, workflow?: Workflow): Reply {
  const { query } = call.request;
  const filters = [...query].filter(([name]) => name in FILTERS);
  const runs = (FROM_SEARCH_INDEX.some((name) => query.has(name)) ? repo.indexedRuns : repo.runs)
    .filter((run) => !workflow || run.workflow === workflow)
    .filter((run) => filters.every(([name, value]) => FILTERS[name]?.(run, value)));
  const reachable = filters.length > 0 ? runs.slice(0, MAX_FILTERED_RESULTS) : runs;
  const reply = page(call, reachable, runDescriber(call, repo), "workflow_runs");
  if (reachable.length <= MOST_COUNTED) return reply;
  return { ...reply, body: String(reply.body).replace(/"total_count":\d+/, '"total_count":"2,500+"') };
}

/** Reads GitHub's search syntax: `>=time`, `<time`, `time..time` or a day. */
function isWithin(time: string, range: string): boolean {
  const [from = "", to] = range.split("..");
  if (to) return (from === "*" || isWithin(time, `>=${from}`)) && (to === "*" || isWithin(time, `<=${to}`));
  const [, operator = "", bound = ""] = /^([<>]?=?)(.*)/.exec(range) ?? [];
  const difference = Date.parse(bound.includes("T") ? time : time.slice(0, 10)) - Date.parse(bound);
  if (difference === 0) return operator !== "<" && operator !== ">";
  return operator.startsWith(difference > 0 ? ">" : "<");
}

function getRun(call: Call, repo: Repo, id: string): Reply | undefined {
  const run = findRun(repo, id);
  return run && ok(runDescriber(call, repo)(run));
}

function getAttempt(call: Call, repo: Repo, id: string, attempt: string): Reply | undefined {
  const run = findRun(repo, id);
  const outcome = run && [...run.earlier, run.outcome][Number(attempt) - 1];
  if (!run || !outcome) return undefined;
  return ok({ ...runDescriber(call, repo)(run), ...progress(outcome), run_attempt: Number(attempt) });
}

function listJobs(call: Call, repo: Repo, id: string, wanted?: string): Reply | undefined {
  const run = findRun(repo, id);
  const attempt = Number(wanted ?? run?.attempt);
  const jobs = run?.jobsOf(attempt).map((job, index) => describeJob(run, job, run.jobId(index, attempt)));
  return jobs && page(call, jobs, (job) => job, "jobs");
}

function listPendingDeployments(_call: Call, repo: Repo, id: string): Reply | undefined {
  const run = findRun(repo, id);
  const isTimer = run?.options.waitsFor === "timer";
  const reviewers = isTimer ? [] : [{ type: "User", reviewer: describeUser("owner") }];
  const deployment = { environment: { name: "production" }, wait_timer: isTimer ? 30 : 0, reviewers };
  return run && ok(run.outcome === "waiting" ? [deployment] : []);
}

/** A job's id is its check run's. */
function listAnnotations(call: Call, repo: Repo, id: string): Reply | undefined {
  const job = repo.runs.map((run) => run.findJob(Number(id))).find(Boolean);
  const messages = [
    ...(job?.timedOut ? ["The job has exceeded the maximum execution time of 10m0s"] : []),
    ...(job?.outcome === "cancelled" ? ["The operation was canceled."] : []),
  ];
  return job && page(call, messages, (message) => ({ path: ".github", annotation_level: "failure", message }));
}

function getWorkflowFile(_call: Call, repo: Repo, path: string): Reply | undefined {
  const workflow = repo.workflows.find((each) => each.path === path && each.state !== "deleted" && !each.ruleset);
  if (!workflow) return undefined;
  const { cron } = workflow;
  const text = `name: ${workflow.name}\non:\n  push:\n${cron ? `  schedule:\n    - cron: "${cron}"\n` : ""}`;
  return ok({ type: "file", path, encoding: "base64", content: btoa(text).replace(/.{60}/g, "$&\n") });
}

function listWorkflows(call: Call, repo: Repo): Reply {
  const listed = repo.workflows.filter(({ state, ruleset }) => state !== "deleted" && !ruleset);
  return page(call, listed, (workflow) => describeWorkflow(repo, workflow), "workflows");
}

function getWorkflow(_call: Call, repo: Repo, id: string): Reply | undefined {
  const workflow = findWorkflow(repo, id);
  return workflow && ok(describeWorkflow(repo, workflow));
}

function listWorkflowRuns(call: Call, repo: Repo, id: string): Reply | undefined {
  const workflow = findWorkflow(repo, id);
  return workflow && listRuns(call, repo, workflow);
}

function findRun(repo: Repo, id: string): Run | undefined {
  return repo.runs.find((run) => run.id === Number(id));
}

function findWorkflow(repo: Repo, idOrFile: string): Workflow | undefined {
  return repo.workflows.find(({ id, path, ruleset }) => !ruleset && [String(id), basename(path)].includes(idOrFile));
}

function describeWorkflow(repo: Repo, { id, name, path, state }: Workflow): object {
  return { id, name, path, state, html_url: `${repo.url}/blob/${repo.defaultBranch}/${path}` };
}

function runDescriber({ request }: Call, repo: Repo): (run: Run) => object {
  const repository = describeRepoBriefly(repo);
  const actor = describeUser("agent");
  const withPulls = request.query.get("exclude_pull_requests") !== "true";
  return (run) => ({
    ...describeRun(run),
    pull_requests: withPulls ? pullsOf(run) : [],
    actor,
    triggering_actor: actor,
    repository,
    head_repository: describeSource(repo, run.headRepo, repository),
  });
}

function describeRun(run: Run): object {
  const { repo, workflow, commit } = run;
  const url = `${apiUrl(repo)}/actions/runs/${run.id}`;
  return {
    id: run.id,
    name: run.name,
    display_title: "Change the code",
    path: workflow.path,
    workflow_id: workflow.id,
    workflow_url: `${apiUrl(repo)}/actions/${workflow.ruleset ? "required_workflows" : "workflows"}/${workflow.id}`,
    event: run.event,
    ...progress(run.outcome),
    head_branch: run.branch,
    head_sha: commit.sha,
    head_commit: { id: commit.sha, message: "Change the code", timestamp: timestamp(commit.createdAt) },
    run_attempt: run.attempt,
    created_at: timestamp(run.createdAt),
    run_started_at: timestamp(run.startedAt),
    updated_at: timestamp(run.updatedAt),
    url,
    html_url: run.url,
    ...linksBelow(url, "jobs logs check_suite artifacts cancel rerun"),
  };
}

function pullsOf({ repo, branch, headRepo }: Run): object[] {
  if (headRepo !== repo.fullName) return [];
  return repo.pulls
    .filter((pull) => pull.state === "OPEN" && !pull.isFromFork && pull.branch === branch)
    .map(({ id, number, head }) => ({ id, number, head: { ref: branch, sha: head.sha } }));
}

function describeJob(run: Run, { name, outcome, step = "Run the job", seconds = 600 }: Job, id: number): object {
  const steps = [
    { name: "Set up job", outcome: "success" },
    { name: step, outcome },
    { name: "Upload results", outcome: outcome === "success" ? "success" : "skipped" },
  ];
  return {
    id,
    run_id: run.id,
    run_attempt: run.attempt,
    name,
    ...progress(outcome),
    started_at: timestamp(run.updatedAt - seconds * 1000),
    completed_at: progress(outcome).conclusion && timestamp(run.updatedAt),
    html_url: `${run.url}/job/${id}`,
    steps: steps.map((each, index) => ({ name: each.name, number: index + 1, ...progress(each.outcome) })),
  };
}
