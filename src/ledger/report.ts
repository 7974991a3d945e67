import { MINUTE } from "../system/duration.ts";
import {
  type CauseEntry,
  type FindingEntry,
  type Gap,
  isOpen,
  type Ledger,
  type Status,
  scopeKey,
  since,
} from "./ledger.ts";
import { holds, type Mute } from "./mutes.ts";
import { causeMarks, causeReason, findingReason, findKnownOutages, isSerious, type Reason } from "./reasons.ts";
import { KINDS, type Observation, type Scope } from "./types.ts";

/** Beats start a moment apart, which must not push a reminder to the beat after. */
const JITTER = MINUTE / 2;

export interface FindingItem extends FindingEntry {
  reason: Reason;
  mute: Mute | undefined;
}

export interface CauseItem extends CauseEntry {
  reason: Reason;
}

/** What one message has to say, before any layout. */
export interface Report {
  now: number;
  status: Status;
  /** Most urgent first. */
  findings: FindingItem[];
  causes: CauseItem[];
  observation: Observation;
  notices: string[];
  gaps: Gap[];
  sound: boolean;
  /** Whether it says anything that the last delivered message did not. */
  changed: boolean;
}

export interface Circumstances {
  now: number;
  mutes: Mute[];
  remindAfter: number;
}

export function compose(ledger: Ledger, observation: Observation, { now, mutes, remindAfter }: Circumstances): Report {
  const inspected = new Set(observation.inspections.map(scopeKey));
  const isInScope = ({ scope }: { scope: Scope }) => observation.coverage !== "some" || inspected.has(scopeKey(scope));
  const reminderDue = now - ledger.lastSound >= remindAfter - JITTER;
  const knownOutages = findKnownOutages(ledger.causes);

  const findings = withReasons(ledger.findings.filter(isInScope), mutes, now, reminderDue);
  const causes = ledger.causes
    .filter(isInScope)
    .map((entry) => ({ ...entry, reason: causeReason(entry, knownOutages, reminderDue) }));
  const reasons = [...findings, ...causes].map((item) => item.reason);
  const notices = [...lastingNotices(observation), ...ledger.waiting];
  return {
    now,
    status: statusOf(findings, causes),
    findings,
    causes,
    observation,
    notices,
    gaps: ledger.gaps,
    sound: reasons.some((reason) => reason === "new" || reason === "reminder"),
    changed:
      reasons.some((reason) => reason !== "open" && reason !== "muted") ||
      notices.some((notice) => !ledger.shown.includes(notice)),
  };
}

export function withReasons(entries: FindingEntry[], mutes: Mute[], now: number, reminderDue = false): FindingItem[] {
  const mutesById = new Map(mutes.map((mute) => [mute.id, mute]));
  const items = entries.map((entry) => {
    const set = mutesById.get(entry.id);
    const mute = set && holds(set, entry, now) ? set : undefined;
    return { ...entry, mute, reason: findingReason(entry, mute, reminderDue) };
  });
  return items.sort((a, b) => KINDS.indexOf(a.finding.kind) - KINDS.indexOf(b.finding.kind) || since(b) - since(a));
}

function statusOf(findings: FindingEntry[], causes: CauseEntry[]): Status {
  if (findings.some(isOpen)) return "alert";
  return causes.some(isOpen) ? "incomplete" : "clear";
}

function lastingNotices(observation: Observation): string[] {
  return [...new Set(observation.notices.filter((notice) => notice.lasting).map((notice) => notice.text))];
}

/** Records that a report reached the user. A held or failed one is never acknowledged, and so stays news. */
export function acknowledge(ledger: Ledger, report: Report): Ledger {
  const reportedFindings = new Set(report.findings.map((item) => item.id));
  const reportedCauses = new Set(report.causes.map((item) => scopeKey(item.scope)));
  return {
    ...ledger,
    findings: ledger.findings.flatMap((entry) => {
      if (!reportedFindings.has(entry.id)) return [entry];
      return isOpen(entry) ? [{ ...entry, told: entry.finding.marks }] : [];
    }),
    causes: ledger.causes.flatMap((entry) => {
      if (!reportedCauses.has(scopeKey(entry.scope))) return [entry];
      if (!isOpen(entry)) return [];
      return [
        isSerious(entry) ? { ...entry, told: [...new Set([...(entry.told ?? []), ...causeMarks(entry)])] } : entry,
      ];
    }),
    waiting: [],
    gaps: [],
    shown: lastingNotices(report.observation),
    lastSound: report.sound ? report.now : ledger.lastSound,
  };
}
