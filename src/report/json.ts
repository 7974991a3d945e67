import { type CauseEntry, type Delivery, isOpen, type Status, since } from "../ledger/ledger.ts";
import type { FindingItem, Report } from "../ledger/report.ts";
import type { CheckName } from "../ledger/types.ts";
import { causeWords } from "./lines.ts";

// Scripts depend on these shapes.

export interface ReportedFinding {
  id: string;
  check: CheckName;
  repo: string | null;
  title: string;
  url: string | null;
  /** ISO 8601 */
  since: string;
  isNew: boolean;
  muted: boolean;
}

export interface ReportedCause {
  check: CheckName;
  repo: string | null;
  reason: string;
}

export interface BeatJson {
  status: Status;
  findings: ReportedFinding[];
  resolved: ReportedFinding[];
  unchecked: ReportedCause[];
  repos: number;
  delivery: Delivery;
  message: string;
}

export function beatJson(report: Report, delivery: Delivery, message: string): BeatJson {
  return {
    status: report.status,
    findings: report.findings.filter(isOpen).map(reportedFinding),
    resolved: report.findings.filter((item) => !isOpen(item)).map(reportedFinding),
    unchecked: report.causes.filter(isOpen).map(reportedCause),
    repos: report.observation.repos.length,
    delivery,
    message,
  };
}

export function reportedFinding(item: FindingItem): ReportedFinding {
  const { id, scope, finding, reason } = item;
  return {
    id,
    check: scope.check,
    repo: scope.repo,
    title: [finding.subject, finding.detail].filter(Boolean).join(" · "),
    url: finding.url,
    since: new Date(since(item)).toISOString(),
    isNew: reason === "new",
    muted: reason === "muted",
  };
}

export function reportedCause({ scope, cause }: CauseEntry): ReportedCause {
  return { check: scope.check, repo: scope.repo, reason: causeWords(cause) };
}
