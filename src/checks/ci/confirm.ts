import { actions, type Job, type Run, type Workflow } from "../../github/actions.ts";
import { commits } from "../../github/commits.ts";
import { GitHubError, isFault } from "../../github/faults.ts";
import { allPages } from "../../github/reader.ts";
import type { Particulars } from "./describe.ts";
import type { Memory } from "./memory.ts";
import type { Survey } from "./survey.ts";
import type { Verdict } from "./verdicts.ts";
import { findWorkflow, isCounted } from "./workflows.ts";

/** What a finding needs beyond its runs. Null if its workflow does not count or its branch is gone. */
export async function confirm(
  survey: Survey,
  { place, trouble }: Verdict,
  listed: Workflow[],
): Promise<Particulars | null> {
  const { run, type } = trouble;
  const workflow = await findWorkflow(survey.rest, listed, run.workflowId);
  // A run's name can be anything, such as a commit's title, so it stands in only where there is no workflow.
  const counts = workflow ? isCounted(workflow, survey.places) : !survey.places.isIgnoredWorkflow(run);
  if (!counts) return null;
  const [ref, jobs] = await Promise.all([
    place.kind === "other" ? findRef(survey, place.name, run) : "heads",
    type === "failed" ? failingJobs(survey, run) : [],
  ]);
  return ref === "gone" ? null : { workflow, jobs, isTag: ref === "tags" };
}

/** A run does not say whether it was for a branch or a tag. Each 404 costs quota, so the answer is remembered. */
async function findRef({ rest, memory }: Survey, name: string, run: Run): Promise<Memory["refs"][string]> {
  const known = memory.refs[run.id];
  if (known === "gone") return known;
  for (const kind of known ? [known] : (["heads", "tags"] as const)) {
    if (!(await rest.watch(commits.ref(kind, name)))) continue;
    memory.refs[run.id] = kind;
    return kind;
  }
  memory.refs[run.id] = "gone";
  return "gone";
}

/** They only add detail: where they cannot be read, the failure is reported without them. */
async function failingJobs({ rest, memory }: Survey, run: Run): Promise<Job[]> {
  const known = memory.jobs[jobsKey(run)];
  if (known || run.state === "startup_failure") return known ?? [];
  try {
    const jobs = await allPages((page) => rest.once(actions.jobs(run.id, page)));
    memory.jobs[jobsKey(run)] = jobs.filter((job) => job.failed);
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error;
    if (isFault(error, "not-found")) memory.jobs[jobsKey(run)] = [];
  }
  return memory.jobs[jobsKey(run)] ?? [];
}

export function jobsKey({ id, attempt, state }: Run): string {
  return `${id}:${attempt}:${state}`;
}
