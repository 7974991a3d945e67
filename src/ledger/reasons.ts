import { KINDS } from "./kinds.ts";
import { type CauseEntry, type FindingEntry, hasNews, isOpen } from "./ledger.ts";
import type { Mute } from "./mutes.ts";
import { isBeingWorkedOn } from "./progress.ts";

/** Why an entry appears in a message. `new` and `reminder` are the two that make a sound. */
export type Reason = "new" | "reminder" | "working" | "open" | "muted" | "resolved" | "came-and-went" | "dropped";

export interface Timing {
  now: number;
  grace: number;
  reminderDue: boolean;
}

export function findingReason(entry: FindingEntry, mute: Mute | undefined, timing: Timing): Reason {
  const { finding, told, listed } = entry;
  if (entry.dropped) return "dropped";
  if (!isOpen(entry)) return listed ? "resolved" : "came-and-went";
  if (mute) return "muted";
  if (entry.isLooping) return "new";
  if (hasNews(finding.marks, told)) return isBeingWorkedOn(entry, timing.grace, timing.now) ? "working" : "new";
  const reminds = KINDS[finding.kind].sounds === "reminding" && !finding.isAnswered;
  return timing.reminderDue && reminds ? "reminder" : "open";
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
  return !cause.isSilent && (cause.needsUser || beatsInARow >= 2);
}

export function causeMarks({ cause }: CauseEntry): string[] {
  return cause.needsUser ? [cause.key] : [];
}
