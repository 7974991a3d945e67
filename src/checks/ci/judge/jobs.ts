import { type Job, type Run, verdictOf } from "../../../github/actions.ts";
import { MINUTE, SECOND } from "../../../system/duration.ts";
import type { Details } from "../facts.ts";

export const hasFailed = ({ state }: Job) => verdictOf(state) === "failed";

/** The jobs that made a run fail. Empty where it had none, or GitHub no longer tells. */
export function failedJobsOf(run: Run, details: Details, forShow = false): Job[] | undefined {
  if (run.failedJobs || run.state === "startup_failure") return run.failedJobs ?? [];
  // While it is re-run, its verdict is an earlier attempt's.
  const attempt = verdictOf(run.state) ? undefined : run.attempt - 1;
  const jobs = details.jobs(run, { attempt, forShow });
  return jobs === null ? [] : jobs?.filter(hasFailed);
}

/** The jobs of a cancelled or unfinished run that failed, or else those that passed their time limit. */
export function brokenJobsOf(run: Run, details: Details): Job[] | "hidden" | undefined {
  const jobs = details.jobs(run);
  if (jobs === undefined) return undefined;
  const failed = jobs?.filter(hasFailed) ?? [];
  return failed.length > 0 ? failed : timedOutJobsOf(run, details);
}

export function timedOutJobsOf(run: Run, details: Details): Job[] | "hidden" | undefined {
  const jobs = details.jobs(run);
  if (jobs === undefined) return undefined;
  // Time limits are whole minutes.
  const suspects = jobs?.filter(({ state, duration = MINUTE }) => state === "cancelled" && duration >= MINUTE) ?? [];
  const answers = suspects.map((job) => details.hasTimedOut(job));
  if (answers.includes(undefined)) return undefined;
  if (answers.includes("hidden")) return "hidden";
  return suspects.filter((_, index) => answers[index]).map((job) => ({ ...job, state: "timed_out" }));
}

/** Whether a green run left out a job that had failed. One that it no longer has is not left out. */
export function skipsFailedJob(pass: Run, failure: Run, details: Details): boolean | undefined {
  const jobs = details.jobs(pass);
  if (!jobs) return jobs === null ? true : undefined;
  const skipped = jobs.filter(({ state }) => state === "skipped");
  if (skipped.length === 0) return false;
  const hasRun = (name: string) => jobs.some((job) => job.name === name && job.state !== "skipped");
  return failedJobsOf(failure, details)?.some(
    ({ name }) => !hasRun(name) && skipped.some((job) => standsFor(job.name, name)),
  );
}

/** A skipped matrix or called workflow is one job under its raw name: `test` for `test (linux)` and `test / unit`. */
function standsFor(skipped: string, name: string): boolean {
  const [start = "", ...rest] = skipped.split(/\$\{\{.*?\}\}/);
  if (rest.length > 0) return name.startsWith(start) && rest.every((part) => name.includes(part));
  return name === skipped || name.startsWith(`${skipped} (`) || name.startsWith(`${skipped} / `);
}

/** GitHub fails a workflow file that it cannot read at once, without jobs, and names the run after the file. */
export function isBrokenFile(run: Run, details: Details): boolean | undefined {
  const isInstant = run.name === run.path || run.updatedAt - run.startedAt < 5 * SECOND;
  if (run.event !== "push" || run.state !== "failure" || !isInstant || run.failedJobs?.length) return false;
  const jobs = details.jobs(run);
  return jobs === undefined ? undefined : jobs?.length === 0;
}
