import { KINDS, NOUNS } from "../ledger/kinds.ts";
import { type CauseEntry, type Delivery, isOpen, type Status, since, type WaitingEntry } from "../ledger/ledger.ts";
import { type FindingItem, isNew, type Report } from "../ledger/report.ts";
import { subjectOf } from "../ledger/target.ts";
import { causeWords } from "./causes.ts";

// Scripts depend on these shapes. Times are ISO 8601.

export interface ReportedFinding {
  id: string;
  check: string;
  repo: string | null;
  title: string;
  url: string | null;
  since: string;
  isNew: boolean;
  muted: boolean;
  branch: string | null;
  pull: number | null;
  workspace: string | null;
  why: string | null;
}

export interface ReportedCause {
  check: string;
  repo: string | null;
  reason: string;
}

export interface ReportedWaiting {
  id: string;
  kind: WaitingEntry["kind"];
  repo: string | null;
  title: string;
  url: string;
  since: string;
}

export interface BeatJson {
  status: Status;
  findings: ReportedFinding[];
  resolved: ReportedFinding[];
  dropped: (ReportedFinding & { reason: string })[];
  waiting: ReportedWaiting[];
  unchecked: ReportedCause[];
  repos: number;
  delivery: Delivery;
  message: string;
}

/** Who reads it. An agent or a script may be on the other end, unless it is known to be a person. */
export interface Readership {
  untrusted: boolean;
}

export function beatJson(report: Report, delivery: Delivery, message: string, readership?: Readership): BeatJson {
  const reported = (item: FindingItem) => reportedFinding(item, readership);
  return {
    status: report.status,
    findings: report.findings.filter(isOpen).map(reported),
    resolved: report.findings.filter((item) => !isOpen(item) && !item.dropped).map(reported),
    dropped: report.findings.flatMap((item) => (item.dropped ? { ...reported(item), reason: item.dropped } : [])),
    waiting: report.waiting.map(reportedWaiting),
    unchecked: report.causes.filter(isOpen).map(reportedCause),
    repos: report.observation.repos.length,
    delivery,
    message,
  };
}

export function reportedFinding(item: FindingItem, readership?: Readership): ReportedFinding {
  const { id, scope, finding, reason } = item;
  const { target } = finding;
  return {
    id,
    // The CI check also finds runs that await approval.
    check: KINDS[finding.kind].noun === NOUNS.blocker ? "blockers" : scope.check,
    repo: scope.repo,
    title: [subjectOf(target), finding.detail].filter(Boolean).join(" · "),
    url: finding.url,
    since: new Date(since(item)).toISOString(),
    isNew: isNew(item),
    muted: reason === "muted",
    branch: target.branch ?? null,
    pull: target.pull?.number ?? null,
    workspace: (finding.holder ?? target.workspace)?.name ?? null,
    why: target.byStranger && !readership?.untrusted ? null : (finding.why ?? null),
  };
}

/** A finding as an agent or a model may see it: of a stranger's pull request, only the number and the link. */
export function findingForAgent(item: FindingItem): ReportedFinding {
  const { byStranger, pull, issue } = item.finding.target;
  if (!byStranger) return reportedFinding(item);
  const title = `#${(pull ?? issue)?.number} (its text is from outside the project, and is left out)`;
  return { ...reportedFinding(item), title, branch: null };
}

export function reportedWaiting({ id, kind, scope, target, url, since }: WaitingEntry): ReportedWaiting {
  return { id, kind, repo: scope.repo, title: subjectOf(target), url, since: new Date(since).toISOString() };
}

export function reportedCause({ scope, cause }: CauseEntry): ReportedCause {
  return { check: scope.check, repo: scope.repo, reason: causeWords(cause) };
}
