import { actions, type Run } from "../../github/actions.ts";
import { commits, type Report } from "../../github/commits.ts";
import { GitHubError, isFault } from "../../github/faults.ts";
import { allPages } from "../../github/reader.ts";
import type { Head, Pull } from "../../github/repository.ts";
import { DAY } from "../../system/duration.ts";
import { runsAt } from "./follow.ts";
import type { ExternalFailure } from "./memory.ts";
import { groupRuns } from "./runs.ts";
import type { Survey } from "./survey.ts";
import { keyOf, type Place } from "./verdicts.ts";

const HARMLESS = ["success", "skipped", "neutral"];

const NO_ROLLUP = new GitHubError({
  key: "no-rollup",
  reason: "Checks of CI services other than Actions cannot be read: this token gets them only by GraphQL, which failed",
  mend: "If it lasts, use a classic token, or set ci.external to false.",
  needsUser: false,
});

export interface ExternalVerdict {
  key: string;
  place: Place;
  failure: ExternalFailure;
}

/**
 * Failures that services other than Actions report at the head of a watched branch or pull request.
 * `explained` are the pull requests with a failed run. No more requests are spent on why those are red.
 */
export async function judgeExternal(survey: Survey, explained: Set<Pull>): Promise<ExternalVerdict[]> {
  const { places, memory } = survey;
  const heads: [Place, Head][] = [
    ...places.watched.map(({ name, head }): [Place, Head] => [{ kind: "watched", name }, head]),
    ...places.pulls.map((pull): [Place, Head] => [{ kind: "pull", pull }, pull.head]),
  ];
  const verdicts = heads.map(async ([place, head]) => {
    const key = keyOf(place, "external");
    const previous = memory.external[key];
    if (place.kind === "pull" && explained.has(place.pull) && !previous) return [];
    const failure = await survey.attempt(failureAt(survey, head, previous));
    return failure ? [{ key, place, failure }] : [];
  });
  return (await Promise.all(verdicts)).flat();
}

/** A failure that was already reported stands while the service is still at work on a new head. */
async function failureAt(survey: Survey, head: Head, previous: ExternalFailure | undefined) {
  if (head.rollup === "green" || head.rollup === "none") return undefined;
  if (head.rollup === "pending" && !previous) return undefined;
  const [statuses, checks] = await Promise.all([
    allPages((page) => survey.rest.watch(commits.statuses(head.sha, page))),
    readCheckRuns(survey, head.sha),
  ]);
  const reports = [...statuses, ...(checks ?? [])].filter((report) => !report.fromActions);
  const failed = reports.filter(({ state }) => state === "failed");
  if (failed[0]) {
    return { names: failed.map(({ name }) => name), url: failed[0].url, since: previous?.since ?? failed[0].at };
  }
  if (reports.some(({ state, name }) => state === "pending" && previous?.names.includes(name))) return previous;
  if (checks) return undefined;
  if (head.rollup === "unknown") throw NO_ROLLUP;
  if (head.rollup === "pending") return previous?.names.length === 0 ? previous : undefined;
  return (await isExplainedByActions(survey, head.sha)) ? undefined : { names: [], url: null, since: null };
}

/** Null where the token may not read them. Each refusal costs quota, so it is asked only once a day. */
async function readCheckRuns({ rest, memory, now }: Survey, sha: string): Promise<Report[] | null> {
  if (Math.abs(now - (memory.checksRefusedAt ?? 0)) < DAY) return null;
  try {
    return await allPages((page) => rest.watch(commits.checkRuns(sha, page)));
  } catch (error) {
    if (!isFault(error, "forbidden") && !isFault(error, "not-found")) throw error;
    memory.checksRefusedAt = now;
    return null;
  }
}

/** Any run can turn a rollup red: ignored and cancelled ones, and a green one whose job was allowed to fail. */
async function isExplainedByActions(survey: Survey, sha: string): Promise<boolean> {
  const lanes = groupRuns(await runsAt(survey, sha, { watch: true }), (run) => `${run.workflowId} ${run.event}`);
  const latest = [...lanes.values()].map((lane) => lane.reduce((one, other) => (one.id > other.id ? one : other)));
  if (latest.some((run) => run.finished && !HARMLESS.includes(run.state))) return true;
  const jobsOf = ({ id }: Run) => allPages((page) => survey.rest.watch(actions.jobs(id, page)));
  return (await Promise.all(latest.map(jobsOf))).flat().some((job) => job.failed);
}
