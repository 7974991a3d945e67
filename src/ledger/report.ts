import { MINUTE } from "../system/duration.ts";
import { KIND_NAMES } from "./kinds.ts";
import {
  type CauseEntry,
  type FindingEntry,
  type Gap,
  hasNews,
  isOpen,
  type Ledger,
  type Status,
  scopeKey,
  since,
  statusOf,
  type WaitingEntry,
} from "./ledger.ts";
import { holds, type Mute } from "./mutes.ts";
import { causeReason, findingReason, findKnownOutages, type Reason, type Timing } from "./reasons.ts";
import { itemKey } from "./target.ts";
import type { Mail, Observation, Scope } from "./types.ts";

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
  waiting: WaitingEntry[];
  observation: Observation;
  notices: string[];
  mail: Mail[];
  gaps: Gap[];
  sound: boolean;
  /** Whether it says anything that the last delivered message did not. */
  changed: boolean;
}

export interface Circumstances {
  now: number;
  mutes: Mute[];
  remindAfter: number;
  grace: number;
}

export function reportOf(ledger: Ledger, observation: Observation, circumstances: Circumstances): Report {
  const { now, mutes, remindAfter, grace } = circumstances;
  const inspected = new Set(observation.inspections.map(scopeKey));
  const isInScope = ({ scope }: { scope: Scope }) => observation.coverage !== "some" || inspected.has(scopeKey(scope));
  const isPulse = observation.coverage === "pulse";
  const reminderDue = !isPulse && now - ledger.lastSound >= remindAfter - JITTER;
  const knownOutages = findKnownOutages(ledger.causes);

  const findings = withReasons(ledger.findings.filter(isInScope), mutes, { now, grace, reminderDue });
  const causes = ledger.causes
    .filter(isInScope)
    .map((entry) => ({ ...entry, reason: causeReason(entry, knownOutages, reminderDue) }));
  const waiting = ledger.waiting.filter(isInScope);
  const lasting = observation.notices.filter(
    ({ lasting, once, text }) => lasting && !(once && ledger.shown.includes(text)),
  );
  const notices = [...new Set(lasting.map(({ text }) => text)), ...ledger.notices];

  const items = [...findings, ...causes];
  const sound = items.some(({ reason }) => reason === "new" || reason === "reminder") || waiting.some(isNewRequest);
  const changed =
    sound ||
    findings.some(isNew) ||
    !items.every(isOpen) ||
    waiting.some(({ isTold }) => !isTold) ||
    ledger.mail.length > 0 ||
    notices.some((notice) => !ledger.shown.includes(notice));
  const { gaps, mail } = ledger;
  const status = statusOf({ findings, causes });
  const report = { now, status, findings, causes, waiting, observation, notices, mail, gaps, sound, changed };
  // A pulse has not looked at everything, so it cannot know that all is clear.
  return isPulse ? { ...report, status: status === "clear" ? "incomplete" : status, changed: sound } : report;
}

/** What of a report is sent: all of a beat's, and of a pulse's only what sounds, with the agents' mail. */
export function partToSend(report: Report): Report {
  if (report.observation.coverage !== "pulse") return report;
  const sounds = ({ reason }: { reason: Reason }) => reason === "new";
  const { findings, causes, waiting } = report;
  const news = {
    findings: findings.filter(sounds),
    causes: causes.filter(sounds),
    waiting: waiting.filter(isNewRequest),
  };
  return { ...report, ...news, notices: [], gaps: [] };
}

/** Most urgent first. Where one finding of a pull request sounds, its other news is told with it. */
export function withReasons(entries: FindingEntry[], mutes: Mute[], timing: Timing): FindingItem[] {
  const mutesById = new Map(mutes.map((mute) => [mute.id, mute]));
  const items = entries.map((entry): FindingItem => {
    const set = mutesById.get(entry.id);
    const mute = set && isOpen(entry) && holds(set, entry, timing.now) ? set : undefined;
    return { ...entry, mute, reason: findingReason(entry, mute, timing) };
  });
  const keyOf = ({ scope, finding }: FindingItem) => itemKey(scope.repo, finding);
  const sounding = new Set(items.filter(({ reason }) => reason === "new").map(keyOf));
  for (const item of items) if (item.reason === "working" && sounding.has(keyOf(item))) item.reason = "new";
  const rank = ({ finding }: FindingItem) => KIND_NAMES.indexOf(finding.kind);
  return items.sort((one, other) => rank(one) - rank(other) || since(other) - since(one));
}

/** Whether it sounds now, or has news that no message has shown. */
export function isNew({ reason, finding, listed }: FindingItem): boolean {
  return reason === "new" || (reason === "working" && hasNews(finding.marks, listed));
}

export function isNewRequest({ kind, isTold }: WaitingEntry): boolean {
  return kind === "review" && !isTold;
}
