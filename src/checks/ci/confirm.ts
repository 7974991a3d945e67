import type { Run, Workflow } from "../../github/actions.ts";
import { commits } from "../../github/commits.ts";
import type { Particulars } from "./describe.ts";
import { failingJobs } from "./jobs.ts";
import type { Memory } from "./memory.ts";
import { isLockout } from "./runs.ts";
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
  const workflow = isLockout(run) ? null : await findWorkflow(survey.rest, listed, run.workflowId);
  // A run's name can be anything, such as a commit's title, so it stands in only where there is no workflow.
  const counts = workflow ? isCounted(workflow, survey.places) : !survey.places.isIgnoredWorkflow(run);
  if (!counts) return null;
  const [ref, jobs] = await Promise.all([
    place.kind === "other" ? findRef(survey, place.name, run) : "heads",
    type === "failed" ? failingJobs(survey, run) : [],
  ]);
  return ref === "gone" ? null : { workflow, jobs: jobs === "none" ? [] : jobs, isTag: ref === "tags" };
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
