import pLimit from "p-limit";
import { KIND_NAMES } from "../../ledger/kinds.ts";
import type { Finding, Inspection, Observation } from "../../ledger/types.ts";
import { DAY, SECOND } from "../../system/duration.ts";
import { anySignal } from "../../system/signals.ts";
import type { Visit } from "../collect/repos.ts";
import { type FailedJob, failedJobOf, loadReading, pruneReadings, saveReading } from "./excerpts.ts";

/** For all logs together. With the work that follows, an alert is less than 3 seconds late. */
const TIME_FOR_LOGS = 2.5 * SECOND;
/** A short `timeout` must leave time to deliver. */
const SHARE_OF_TIMEOUT = 1 / 6;
const MOST_LOGS = 30;
const LOGS_AT_ONCE = 10;
const MOST_TRIES = 3;
/** A beat that looks at some repositories cannot tell what the others still need. */
const KEEP_UNCLAIMED = 7 * DAY;

interface Failure {
  finding: Finding;
  job: FailedJob;
  why: string | undefined;
  /** Its log is to be read now. */
  isDue: boolean;
  tries: number;
}

/** The observation, with a `why` for each failure whose log can be read in time. */
export async function explainFailures(visit: Visit, observation: Observation, dryRun: boolean): Promise<Observation> {
  const failures = observation.inspections.flatMap((inspection) => failuresIn(visit, inspection));
  const due = failures.filter(({ isDue }) => isDue).sort(byUrgency);
  if (due.length > 0) await readLogs(visit, due.slice(0, MOST_LOGS), dryRun);
  if (!dryRun) prune(visit, observation);

  const whys = new Map(failures.map(({ finding, why }) => [finding, why]));
  const explained = (finding: Finding) => (whys.get(finding) ? { ...finding, why: whys.get(finding) } : finding);
  const inspections = observation.inspections.map((each) => ({ ...each, findings: each.findings.map(explained) }));
  return { ...observation, inspections };
}

/** The ledger says which failures are new, and not the cache, so losing the cache makes no beat read a log again. */
function failuresIn({ run, recall }: Visit, inspection: Inspection): Failure[] {
  const before = new Map(recall(inspection).findings.map((finding) => [finding.target.run?.job, finding]));
  return inspection.findings.flatMap((finding) => {
    const job = failedJobOf(inspection.repo, finding);
    if (!job) return [];
    const known = before.get(job.job);
    const failure = { finding, job, why: known?.why, isDue: false, tries: 0 };
    if (failure.why) return failure;
    const reading = loadReading(run.home, job);
    if (!reading) return { ...failure, isDue: !known };
    if ("why" in reading) return { ...failure, why: reading.why ?? undefined };
    return { ...failure, isDue: !reading.isFinal && reading.tries < MOST_TRIES, tries: reading.tries };
  });
}

function byUrgency({ finding: one }: Failure, { finding: other }: Failure): number {
  const rank = ({ kind }: Finding) => KIND_NAMES.indexOf(kind);
  return rank(one) - rank(other) || (other.target.run?.id ?? 0) - (one.target.run?.id ?? 0);
}

async function readLogs({ run, github }: Visit, failures: Failure[], dryRun: boolean): Promise<void> {
  const time = Math.ceil(Math.min(TIME_FOR_LOGS, run.config.timeout * SHARE_OF_TIMEOUT));
  const signal = anySignal(run.signal, AbortSignal.timeout(time));
  const { readLog } = await import("./read-log.ts");
  await pLimit(LOGS_AT_ONCE).map(failures, async (failure) => {
    const reading = await readLog(run, failure.job, { github, signal, tries: failure.tries });
    if ("why" in reading) failure.why = reading.why ?? undefined;
    if (!dryRun) saveReading(run.home, failure.job, reading);
  });
}

function prune({ run, recall }: Visit, { inspections, coverage }: Observation): void {
  const wanted = inspections.flatMap((inspection) =>
    [...inspection.findings, ...recall(inspection).findings].flatMap(
      (each) => failedJobOf(inspection.repo, each) ?? [],
    ),
  );
  pruneReadings(run.home, wanted, coverage === "all" ? 0 : KEEP_UNCLAIMED);
}
