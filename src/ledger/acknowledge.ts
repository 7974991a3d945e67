import { type CauseEntry, type FindingEntry, isOpen, type Ledger, scopeKey } from "./ledger.ts";
import { causeMarks, isSerious, type Reason } from "./reasons.ts";
import type { Report } from "./report.ts";

/** Records that a report reached the user. A held or failed one is never acknowledged, and so stays news. */
export function acknowledge(ledger: Ledger, report: Report): Ledger {
  const reasons = new Map(report.findings.map(({ id, reason }) => [id, reason]));
  const causes = new Set(report.causes.map(({ scope }) => scopeKey(scope)));
  const waiting = new Set(report.waiting.map(({ id }) => id));
  const { notices, coverage } = report.observation;
  const lasting = notices.filter(({ lasting }) => lasting && coverage !== "pulse").map(({ text }) => text);
  return {
    ...ledger,
    findings: ledger.findings.flatMap((entry) => toldFinding(entry, reasons.get(entry.id))),
    causes: ledger.causes.flatMap((entry) => (causes.has(scopeKey(entry.scope)) ? toldCause(entry) : entry)),
    waiting: ledger.waiting.map((entry) => (waiting.has(entry.id) ? { ...entry, isTold: true } : entry)),
    notices: ledger.notices.filter((notice) => !report.notices.includes(notice)),
    mail: ledger.mail.slice(report.mail.length),
    gaps: ledger.gaps.slice(report.gaps.length),
    shown: [...new Set([...(coverage === "all" ? [] : ledger.shown), ...lasting])],
    lastSound: report.sound && !report.omitsReminders ? report.now : ledger.lastSound,
    lastSent: coverage === "pulse" ? ledger.lastSent : report.now,
  };
}

/** The ledger as a phone knows it, which is not at all if only a terminal has been told. */
export function forChannel(ledger: Ledger): Ledger {
  if (ledger.audience === "channel") return ledger;
  return {
    ...ledger,
    audience: "channel",
    findings: ledger.findings.map((entry) => ({ ...entry, told: null, listed: null })),
    causes: ledger.causes.filter(isOpen).map((entry) => ({ ...entry, told: null })),
    waiting: ledger.waiting.map((entry) => ({ ...entry, isTold: false })),
    shown: [],
    lastSound: 0,
    lastSent: 0,
  };
}

/** News that was only listed, being worked on or muted, still has its sound to come. */
function toldFinding(entry: FindingEntry, reason: Reason | undefined): FindingEntry[] {
  if (!reason) return [entry];
  if (!isOpen(entry)) return [];
  const { marks } = entry.finding;
  if (reason === "working" || reason === "muted") return [{ ...entry, listed: marks }];
  return [{ ...entry, listed: marks, told: marks, isLooping: undefined, pushes: 0 }];
}

function toldCause(entry: CauseEntry): CauseEntry[] {
  if (!isOpen(entry)) return [];
  return [isSerious(entry) ? { ...entry, told: [...new Set([...(entry.told ?? []), ...causeMarks(entry)])] } : entry];
}
