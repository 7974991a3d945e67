import { actions, type Run } from "../../github/actions.ts";
import { commits, type Report } from "../../github/commits.ts";
import { GitHubError, isFault } from "../../github/faults.ts";
import type { Head } from "../../github/repository.ts";
import type { Cause } from "../../ledger/types.ts";
import { DAY } from "../../system/duration.ts";
import type { ExternalFailure } from "./memory.ts";
import type { Place } from "./places.ts";
import { groupRuns } from "./runs.ts";
import type { Survey } from "./survey.ts";
import { keyOf } from "./verdicts.ts";

/** After this long without a report, a service counts as removed. */
const UNANSWERED_FOR = 3 * DAY;
const HARMLESS = ["success", "skipped", "neutral"];

const NO_ROLLUP = new GitHubError({
  key: "no-rollup",
  reason: "Checks of CI services other than Actions cannot be read: this token gets them only by GraphQL, which failed",
  mend: "If it lasts, use a classic token, or set ci.external to false.",
  needsUser: false,
});

const HIDDEN_CHECKS: Cause = {
  key: "hidden-checks",
  reason: "This token cannot see whether another app's check failed, on a commit that a harmless Actions run made red",
  mend: "Use the gh login or a classic token, or set ci.external to false.",
  needsUser: false,
};

export interface ExternalVerdict {
  key: string;
  place: Place;
  failure: ExternalFailure;
}

export interface External {
  verdicts: ExternalVerdict[];
  /** What the token cannot see, though every request was answered. */
  blindSpot: Cause | null;
}

/**
 * Failures that services other than Actions report at the head of a watched branch or pull request.
 * `redPlaces` have a finding already. No more requests are spent on why such a pull request is red.
 */
export async function judgeExternal(survey: Survey, redPlaces: Place[]): Promise<External> {
  const { places, memory } = survey;
  const reported = new Set(redPlaces.map((place) => keyOf(place, "external")));
  const heads: [Place, Head][] = [
    ...places.watched.map(({ name, head }): [Place, Head] => [{ kind: "watched", name }, head]),
    ...places.pulls.map((pull): [Place, Head] => [{ kind: "pull", pull }, pull.head]),
  ];
  const hidden: string[] = [];
  const judged = heads.map(async ([place, head]) => {
    const key = keyOf(place, "external");
    const previous = memory.external[key];
    if (place.kind === "pull" && reported.has(key) && !previous) return [];
    const failure = await survey.attempt(failureAt(survey, head, previous));
    if (failure !== "hidden") return failure ? [{ key, place, failure }] : [];
    if (!reported.has(key)) hidden.push(key);
    return [];
  });
  const verdicts = (await Promise.all(judged)).flat();
  return { verdicts, blindSpot: hidden.length > 0 ? { ...HIDDEN_CHECKS, hidesOnly: hidden } : null };
}

/** A failure that was reported stands until its service reports on a newer head, which some commits never ask it to. */
async function failureAt(survey: Survey, head: Head, last: ExternalFailure | undefined) {
  const { now, rest } = survey;
  const previous = last && (head.rollup === "red" || now - last.seenAt < UNANSWERED_FOR) ? last : undefined;
  if (head.rollup === "none" || (!previous && head.rollup !== "red" && head.rollup !== "unknown")) return previous;
  const [statuses, checks] = await Promise.all([
    rest.pages("watch", (page) => commits.statuses(head.sha, page)),
    readCheckRuns(survey, head.sha),
  ]);
  const reports = [...statuses, ...(checks ?? [])].filter((report) => !report.fromActions);
  const failed = reports.filter(({ state }) => state === "failed");
  const isAnswered = (name: string) => reports.some((report) => report.name === name && report.state !== "pending");
  const unanswered = previous?.names.filter((name) => !isAnswered(name)) ?? [];
  if (failed[0]) {
    const names = [...new Set([...failed.map(({ name }) => name), ...unanswered])];
    return { names, url: failed[0].url, since: previous?.since ?? failed[0].at, seenAt: now };
  }
  if (previous && unanswered.length > 0) return { ...previous, names: unanswered };
  return checks ? undefined : unnamedFailureAt(survey, head, previous?.names.length === 0 ? previous : undefined);
}

/** Without the right to read checks, only the rollup tells of them, and one that Actions made red hides them. */
async function unnamedFailureAt(survey: Survey, { rollup, sha }: Head, previous: ExternalFailure | undefined) {
  if (rollup === "unknown") throw NO_ROLLUP;
  if (rollup !== "red") return rollup === "green" ? undefined : previous;
  if (!previous && (await isExplainedByActions(survey, sha))) return "hidden" as const;
  return { names: [], url: null, since: null, seenAt: survey.now };
}

/** Null where the token may not read them. Each refusal costs quota, so a token asks only once a day. */
async function readCheckRuns({ rest, memory, now }: Survey, sha: string): Promise<Report[] | null> {
  const token = await rest.tokenFingerprint();
  if (memory.checksRefused?.token === token && Math.abs(now - memory.checksRefused.at) < DAY) return null;
  try {
    return await rest.pages("watch", (page) => commits.checkRuns(sha, page));
  } catch (error) {
    if (isFault(error, "forbidden")) memory.checksRefused = { at: now, token };
    else if (!isFault(error, "not-found")) throw error;
    return null;
  }
}

/** Any run can turn a rollup red: ignored and cancelled ones, and a green one whose job was allowed to fail. */
async function isExplainedByActions(survey: Survey, sha: string): Promise<boolean> {
  const lanes = groupRuns(
    await survey.rest.pages("watch", (page) => actions.runsAt(sha, page)),
    (run) => `${run.workflowId} ${run.event}`,
  );
  const latest = [...lanes.values()].map((lane) => lane.reduce((one, other) => (one.id > other.id ? one : other)));
  if (latest.some((run) => run.finished && !HARMLESS.includes(run.state))) return true;
  const jobsOf = ({ id }: Run) => survey.rest.pages("watch", (page) => actions.jobs(id, page));
  return (await Promise.all(latest.map(jobsOf))).flat().some((job) => job.failed);
}
