import { DAY } from "../system/duration.ts";
import { KINDS } from "./kinds.ts";
import type { FindingEntry } from "./ledger.ts";
import type { Finding } from "./types.ts";

const MOST_PUSHES = 5;
const OLD_AFTER = 7 * DAY;

/** The entry with its finding as just seen, and with the times of its news and its last push. */
export function withProgress(
  before: FindingEntry,
  finding: Finding,
  { now, lastLook }: { now: number; lastLook: number },
): FindingEntry {
  // What was fixed and is back is news again, also if no message has told of the fix yet.
  const isRelapse = before.ended !== null && !before.dropped;
  const entry: FindingEntry = isRelapse ? { ...before, told: null, newsAt: {}, handed: [], pushedAt: null } : before;
  const { markedAt, ...kept } = finding;
  const { marks, since, target } = finding;
  const cameAt = (mark: string) => entry.newsAt[mark] ?? markedAt?.[mark] ?? (marks.length === 1 ? since : null) ?? now;
  const newsAt = Object.fromEntries(marks.map((mark) => [mark, Math.min(cameAt(mark), now)]));

  const lastSha = entry.finding.target.sha;
  const isPushed = lastSha !== undefined && target.sha !== undefined && target.sha !== lastSha;
  // A commit's date can be long before its push, which came after the last look.
  const pushedAt = isPushed ? Math.max(target.pushedAt ?? now, lastLook) : (entry.pushedAt ?? target.pushedAt ?? null);
  return {
    ...entry,
    finding: kept,
    ended: null,
    dropped: undefined,
    isOwedSound: undefined,
    newsAt,
    pushes: entry.ended === null ? entry.pushes + Number(isPushed) : 0,
    pushedAt: pushedAt && Math.min(pushedAt, now),
  };
}

/** Whether its untold news must still wait for a sound, because someone may be working on it. */
export function isBeingWorkedOn(entry: FindingEntry, grace: number, now: number): boolean {
  const { finding, told, newsAt, pushes, pushedAt } = entry;
  if (KINDS[finding.kind].sounds !== "stalled" || pushes >= MOST_PUSHES) return false;
  // The oldest news counts, or a steady trickle of comments would put the sound off for ever.
  const untold = finding.marks.filter((mark) => !told?.includes(mark));
  const firstNews = untold.reduce((first, mark) => Math.min(first, newsAt[mark] ?? entry.began), now);
  return now - Math.max(firstNews, pushedAt ?? 0) < grace;
}

/** Whether it has had no news for a week. What brings reminders never gets old. */
export function isOld({ finding, newsAt, began }: FindingEntry, now: number): boolean {
  const isRecent = (mark: string) => now - (newsAt[mark] ?? began) < OLD_AFTER;
  return KINDS[finding.kind].sounds !== "reminding" && !finding.marks.some(isRecent);
}
