import { actions, type Job, type Run } from "../../github/actions.ts";
import { GitHubError, isFault } from "../../github/faults.ts";
import type { Survey } from "./survey.ts";
import type { Verdict } from "./verdicts.ts";

export function jobsKey({ id, attempt, state }: Run): string {
  return `${id}:${attempt}:${state}`;
}

/** `none` for a run that had no jobs at all. Where they cannot be read, the failure is reported without them. */
export async function failingJobs({ rest, memory }: Survey, run: Run): Promise<Job[] | "none"> {
  const key = jobsKey(run);
  if (memory.jobs[key] || run.state === "startup_failure") return memory.jobs[key] ?? [];
  try {
    const jobs = await rest.pages("once", (page) => actions.jobs(run.id, page));
    memory.jobs[key] = jobs.length > 0 ? jobs.filter((job) => job.failed) : "none";
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error;
    if (isFault(error, "not-found")) memory.jobs[key] = [];
  }
  return memory.jobs[key] ?? [];
}

/**
 * A broken workflow file fails on every push, without jobs, even if pushes do not trigger it. Once it is mended no run
 * may ever follow, so a later push without such a run is the proof.
 */
export async function findMendedFiles(survey: Survey, verdicts: Verdict[]): Promise<void> {
  const runs = survey.runs();
  const isBrokenFile = async (run: Run) =>
    run.event === "push" && run.state === "failure" && (await failingJobs(survey, run)) === "none";

  await survey.attemptAll(verdicts, async ({ place, trouble: { run: last } }) => {
    const sha = survey.places.headOf(place)?.sha;
    const pushes = runs.filter((run) => run.event === "push" && run.branch === last.branch);
    const own = pushes.filter((run) => run.workflowId === last.workflowId && run !== last);
    const isSettled = sha && (survey.memory.troubledHeads.includes(sha) || pushes.some((run) => run.sha === sha));
    if (!isSettled || [last, ...own].some((run) => run.sha === sha) || !(await isBrokenFile(last))) return;
    await survey.attemptAll(
      [last, ...own],
      async (run) => (await isBrokenFile(run)) && survey.memory.mended.push(run.id),
    );
  });
}
