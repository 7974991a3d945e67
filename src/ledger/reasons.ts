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

export function causeReason(entry: CauseEntry, knownOutages: Set<string>, reminderDue: boolean): Reason {
  if (!isOpen(entry)) return "resolved";
  if (!isSerious(entry)) return "open";
  if (hasNews(causeMarks(entry), entry.told) && !knownOutages.has(entry.cause.key)) return "new";
  return reminderDue ? "reminder" : "open";
}

/** The keys of passing causes that have sounded. One that shifts or spreads is no news until it more than doubles. */
export function findKnownOutages(entries: CauseEntry[]): Set<string> {
  const passing = entries.filter(({ cause }) => !cause.needsUser);
  const keys = [...new Set(passing.map(({ cause }) => cause.key))];
  const isKnown = (key: string) => {
    const own = passing.filter(({ cause }) => cause.key === key);
    return own.filter(isSerious).length <= 2 * own.filter(({ told }) => told).length;
  };
  return new Set(keys.filter(isKnown));
}

/** A fault that may pass by itself gets one beat to do so. */
export function isSerious({ cause, beatsInARow }: CauseEntry): boolean {
  return cause.needsUser || beatsInARow >= 2;
}

export function causeMarks({ cause }: CauseEntry): string[] {
  return cause.needsUser ? [cause.key] : [];
}
