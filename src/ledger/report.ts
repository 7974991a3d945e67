import { MINUTE } from "../system/duration.ts";
import { KIND_NAMES, KINDS } from "./kinds.ts";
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
import { causeReason, findingReason, findKnownOutages, isSerious, type Reason, type Timing } from "./reasons.ts";
import { itemKey } from "./target.ts";
import type { Mail, Observation, Scope } from "./types.ts";

/** Beats start a moment apart, which must not push a reminder to the beat after. */
const JITTER = MINUTE / 2;
const ROOM_FOR_MAIL = 1000;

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
  /** It is a pulse's, and leaves out something that a reminder is owed for. */
  omitsReminders?: boolean;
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
  for (const item of isPulse ? findings : []) {
    // It may have been mended in a way that a pulse does not notice.
    const isUnconfirmed = KINDS[item.finding.kind].sounds === "stalled" && !inspected.has(scopeKey(item.scope));
    if (item.reason === "new" && isUnconfirmed && !item.isLooping) item.reason = "working";
  }
  const causes = ledger.causes
    .filter(isInScope)
    .map((entry) => ({ ...entry, reason: causeReason(entry, knownOutages, reminderDue) }));
  const waiting = ledger.waiting.filter(isInScope);
  const lasting = observation.notices.filter(
    ({ lasting, once, text }) => lasting && !(once && ledger.shown.includes(text)),
  );
  const notices = [...new Set(lasting.map(({ text }) => text)), ...ledger.notices];

  const items = [...findings, ...causes];
  const isOwed = ({ id, isOwedSound }: FindingItem) => isOwedSound && !isPulse && !mutes.some((mute) => mute.id === id);
  const sound =
    findings.some(isOwed) ||
    items.some(({ reason }) => reason === "new" || reason === "reminder") ||
    waiting.some(isNewRequest);
  const changed =
    sound ||
    findings.some(isNew) ||
    !items.every(isOpen) ||
    waiting.some(({ isTold }) => !isTold) ||
    ledger.mail.length > 0 ||
    notices.some((notice) => !ledger.shown.includes(notice));
  const { gaps } = ledger;
  const mail = firstMail(ledger.mail);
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
  const omitsReminders =
    findings.some(({ reason, finding }) => reason === "open" && KINDS[finding.kind].sounds === "reminding") ||
    causes.some((item) => item.reason === "open" && isSerious(item));
  return { ...report, ...news, notices: [], gaps: [], omitsReminders };
}

/** As much as any channel has room for. The rest waits for the next message. */
function firstMail(mail: Mail[]): Mail[] {
  let room = ROOM_FOR_MAIL;
  return mail.filter(({ from, text }, index) => {
    room -= from.length + text.length + 5;
    return index === 0 || room >= 0;
  });
}

/** What is open, outside a beat. */
export function openItems({ findings }: Ledger, mutes: Mute[], grace: number, now: number): FindingItem[] {
  return withReasons(findings.filter(isOpen), mutes, { now, grace, reminderDue: false });
}

/** Most urgent first. Where one finding of a pull request sounds, its other news is told with it. */
function withReasons(entries: FindingEntry[], mutes: Mute[], timing: Timing): FindingItem[] {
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

function isNewRequest({ kind, isTold }: WaitingEntry): boolean {
  return kind === "review" && !isTold;
}
