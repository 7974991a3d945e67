import { type Job, type Run, verdictOf } from "../../../github/actions.ts";
import { MINUTE, SECOND } from "../../../system/duration.ts";
import type { Details } from "../facts.ts";

/** How many later runs are searched for one that ran a failed job. */
export const MOST_SEARCHED = 100;

export const hasFailed = ({ state }: Job) => verdictOf(state) === "failed";
const isSkipped = ({ state }: Job) => state === "skipped";

/** While a run is re-run, its verdict is an earlier attempt's. */
function jobsOfVerdict(run: Run, details: Details, forShow = false): Job[] | null | undefined {
  const isEarlier = run.verdict && !verdictOf(run.state);
  return details.jobs(run, { attempt: isEarlier ? run.attempt - 1 : undefined, forShow });
}

/** The jobs that made a run fail. Empty where it had none, or GitHub no longer tells. */
export function failedJobsOf(run: Run, details: Details, forShow = false): Job[] | undefined {
  if (run.failedJobs || run.state === "startup_failure") return run.failedJobs ?? [];
  const jobs = jobsOfVerdict(run, details, forShow);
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
  const cancelled = jobs?.filter(({ state }) => state === "cancelled") ?? [];
  const answers = cancelled.map((job) => details.hasTimedOut(job));
  if (answers.includes(undefined)) return undefined;
  // Time limits are whole minutes.
  if (cancelled.some(({ duration = MINUTE }, index) => answers[index] === "hidden" && duration >= MINUTE))
    return "hidden";
  return cancelled.filter((_, index) => answers[index] === true).map((job) => ({ ...job, state: "timed_out" }));
}

/** The jobs of a red or waiting run that none of the `later` runs has done. One of those must be green. */
export function jobsLeft(held: Run, later: Run[], details: Details): Job[] | undefined {
  const pass = later.findLast((run) => run.verdict === "passed");
  const ofPass = pass && jobsOfVerdict(pass, details);
  if (!pass || ofPass === undefined) return undefined;
  if (ofPass && !ofPass.some(isSkipped)) return [];

  // The first and the last of them, in growing batches, so that a long search takes few round trips.
  const others = later.filter((run) => run.finished && run.state !== "skipped");
  const searched = [...new Set([pass, ...others.slice(0, MOST_SEARCHED / 2), ...others.slice(-MOST_SEARCHED / 2)])];
  let left = held.verdict === "failed" ? failedJobsOf(held, details) : waitingJobsOf(held, details);
  for (let size = 1; left?.length && size < 4 * searched.length; size *= 4) {
    const batch = searched.slice(0, size).map((run) => ({ run, jobs: jobsOfVerdict(run, details) }));
    left = left.filter(({ name }) => !batch.some(({ run, jobs }) => jobs && fixes(run, jobs, name)));
    if (left.length > 0 && batch.some(({ jobs }) => jobs === undefined)) return undefined;
  }
  return left;
}

function waitingJobsOf(run: Run, details: Details): Job[] | undefined {
  const jobs = details.jobs(run);
  return jobs === null ? [] : jobs?.filter(({ state }) => state === "waiting");
}

/** In any run the job may pass. A green run fixes it unless it skipped it, so also where the job is gone. */
function fixes(run: Run, jobs: Job[], name: string): boolean {
  const own = jobs.filter((job) => job.name === name && !isSkipped(job));
  if (run.verdict !== "passed") return own.length > 0 && own.every(({ state }) => state === "success");
  return own.length > 0 || !jobs.some((job) => isSkipped(job) && standsFor(job.name, name));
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
