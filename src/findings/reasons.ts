import { type CauseEntry, type FindingEntry, hasNews, isOpen } from "./ledger.ts";
import type { Mute } from "./mutes.ts";
import type { Kind } from "./types.ts";

/** Why an entry appears in a message. `new` and `reminder` are the two that make a sound. */
export type Reason = "new" | "reminder" | "open" | "muted" | "resolved" | "came-and-went";

const WORTH_A_REMINDER: Kind[] = ["watched", "blocker"];

export function findingReason(entry: FindingEntry, mute: Mute | undefined, reminderDue: boolean): Reason {
  if (!isOpen(entry)) return entry.told ? "resolved" : "came-and-went";
  if (mute) return "muted";
  if (hasNews(entry.finding.marks, entry.told)) return "new";
  return reminderDue && WORTH_A_REMINDER.includes(entry.finding.kind) ? "reminder" : "open";
}

/** `sounded` holds the keys of the causes that have sounded in any scope: an outage that spreads is one outage. */
export function causeReason(entry: CauseEntry, sounded: Set<string>, reminderDue: boolean): Reason {
  if (!isOpen(entry)) return "resolved";
  if (!isSerious(entry)) return "open";
  const isKnownOutage = !entry.cause.needsUser && sounded.has(entry.cause.key);
  if (hasNews(causeMarks(entry), entry.told) && !isKnownOutage) return "new";
  return reminderDue ? "reminder" : "open";
}

/** A fault that may pass by itself gets one beat to do so. */
export function isSerious({ cause, beatsInARow }: CauseEntry): boolean {
  return cause.needsUser || beatsInARow >= 2;
}

export function causeMarks({ cause }: CauseEntry): string[] {
  return cause.needsUser ? [cause.key] : [];
}
