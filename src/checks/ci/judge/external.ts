import type { Report } from "../../../github/commits.ts";
import type { Head } from "../../../github/repository.ts";
import { dropped, type Ending, RESOLVED } from "../../../ledger/types.ts";
import { DAY } from "../../../system/duration.ts";
import type { ExternalFailure } from "../evidence.ts";
import type { Facts } from "../facts.ts";
import { keyOf } from "../keys.ts";
import type { Place } from "../places.ts";
import type { Judgement, Verdict } from "./types.ts";

/** After this long without a report, a service counts as removed. */
const UNANSWERED_FOR = 3 * DAY;
/** With more red pull requests than this, no requests are spent on further reasons why one is red. */
const FEW_RED_PULLS = 10;
/** The mark of a failure whose checks have no names. */
export const UNNAMED = "failed";

const FELL_SILENT = dropped("that service has not reported for 3 days");
const UNSEEN_FIX = dropped("the newest commit is green, but this token cannot see whether that check ran on it");

/** A failure, the end of the last one, or what the token cannot see. */
type Result = { failure?: ExternalFailure; ending?: Ending; isHidden?: boolean } | null;

/** Services other than Actions, at the head of each watched branch and pull request. `red` are Actions' findings. */
export function judgeExternal(red: Verdict[], facts: Facts, judgement: Judgement): void {
  const { places, before } = facts;
  const reported = new Set(red.map(({ place }) => keyOf(place, "external")));
  const areMany = [...reported].filter((key) => key.startsWith("pull:")).length > FEW_RED_PULLS;
  const heads = [
    ...places.watched.map(({ name, head }): [Place, Head] => [{ kind: "watched", name }, head]),
    ...places.pulls.map((pull): [Place, Head] => [{ kind: "pull", pull }, pull.head]),
  ];
  for (const [place, head] of heads) {
    const key = keyOf(place, "external");
    const previous = before.external[key];
    if (areMany && place.kind === "pull" && reported.has(key) && !previous) continue;
    const result = resultAt(head, previous, reported.has(key), facts);
    if (result?.failure) judgement.external.push({ key, place, failure: result.failure });
    if (result?.ending) judgement.externalEndings.set(key, result.ending);
    // A failure that was seen to end is not among what is hidden, so the blind spot has a key of its own.
    if (result?.isHidden)
      judgement.blindSpots.push({ key: `${key}:unseen`, place, what: "whether another app's check failed" });
  }
}

/** A failure stands until its service passes on the head, which some commits never ask it to do. */
function resultAt(head: Head, previous: ExternalFailure | undefined, isRed: boolean, facts: Facts): Result {
  if (!previous && head.rollup !== "red" && head.rollup !== "unknown") return null;
  const seen = head.rollup === "none" ? { reports: [], isWhole: true } : facts.details.reports(head);
  if (!seen) return previous ? { failure: previous } : null;

  const hasPassed = (name: string) => seen.reports.some((report) => report.name === name && report.state === "passed");
  const unanswered = previous?.names.filter((name) => !hasPassed(name)) ?? [];
  const failed = seen.reports.filter(({ state }) => state === "failed");
  if (failed.length > 0) return { failure: named(failed, unanswered, head, previous, facts) };
  if (previous && (unanswered.length > 0 || previous.names.length === 0)) {
    return unansweredAt(head, { ...previous, names: unanswered }, seen.isWhole, facts);
  }
  const unnamed = seen.isWhole || isRed ? null : unnamedAt(head, facts);
  return previous && !unnamed?.failure ? { ...unnamed, ending: RESOLVED } : unnamed;
}

function named(
  failed: Report[],
  unanswered: string[],
  head: Head,
  previous: ExternalFailure | undefined,
  facts: Facts,
): ExternalFailure {
  const names = [...new Set([...failed.map(({ name }) => name), ...unanswered])];
  const reportedAt = Math.max(...failed.map(({ at }) => at ?? 0));
  const marks = Object.fromEntries(Object.entries(previous?.marks ?? {}).filter(([name]) => names.includes(name)));
  // Only its name is new, now that a token can read it.
  if (previous?.names.length === 0 && names[0]) marks[names[0]] = UNNAMED;
  const failure = {
    names,
    marks,
    url: failed[0]?.url ?? null,
    since: previous?.since ?? failed[0]?.at ?? null,
    seenAt: facts.now,
  };
  if (!previous?.sha || !previous.reportedAt || (previous.sha === head.sha && previous.reportedAt === reportedAt)) {
    return { ...failure, sha: head.sha, reportedAt };
  }

  // It has failed again, which is news if it passed in between.
  const history = facts.details.reportsSince(previous.sha, head.sha);
  if (!history) return { ...failure, sha: previous.sha, reportedAt: previous.reportedAt };
  const { reportedAt: last } = previous;
  const relapsed = failed.filter(({ name, at }) =>
    history.some(
      (each) => each.name === name && each.state === "passed" && (each.at ?? 0) > last && (each.at ?? 0) <= (at ?? 0),
    ),
  );
  for (const { name, at } of relapsed) marks[name] = `${name} ${at}`;
  return { ...failure, since: relapsed[0]?.at ?? failure.since, sha: head.sha, reportedAt };
}

function unansweredAt(head: Head, failure: ExternalFailure, isWhole: boolean, { now }: Facts): Result {
  const isNamed = failure.names.length > 0;
  if (head.rollup === "green" && head.sha === failure.sha && !(isNamed && isWhole)) return { ending: RESOLVED };
  if (!isNamed && head.rollup === "green") return { ending: UNSEEN_FIX };
  // It may be what makes this head red.
  if (!isWhole && (head.rollup === "red" || head.rollup === "unknown")) {
    return { failure: { ...failure, seenAt: now, sha: isNamed ? failure.sha : head.sha } };
  }
  return now - failure.seenAt < UNANSWERED_FOR ? { failure } : { ending: FELL_SILENT };
}

/** Without the right to read checks, only the rollup tells of them, and one that Actions made red hides them. */
function unnamedAt(head: Head, { details, now }: Facts): Result {
  const hidden = { isHidden: true };
  if (head.rollup !== "red") return head.rollup === "unknown" ? hidden : null;
  const isExplained = details.isRedFromActions(head);
  if (isExplained !== false) return isExplained ? hidden : null;
  return { failure: { names: [], marks: {}, url: null, since: null, seenAt: now, sha: head.sha } };
}
