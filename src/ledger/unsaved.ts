import { join } from "node:path";
import { isOpen, type Ledger } from "./ledger.ts";
import type { FindingItem, Report } from "./report.ts";

/** An empty file, which a nearly full disk still takes. It is there while the ledger cannot be saved. */
export function unsavedMark(home: { state: string }): string {
  return join(home.state, "unsaved");
}

/**
 * For a beat whose ledger could not be saved. Every later beat will take the same things for news, so the clock
 * decides what sounds: the beat after the last saved one, a finding that began since the beat before, and anything
 * open on the first beat of each `remindAfter`.
 */
export function withoutMemory(
  report: Report,
  saved: Ledger,
  notice: string,
  { every, remindAfter }: { every: number; remindAfter: number },
): Report {
  const beatsSince = (instant: number | null | undefined) => (report.now - (instant ?? 0)) / every;
  const isFirstUnsaved = Math.round(beatsSince(saved.beats.at(-1)?.at)) === 1;
  // Beats start late by varying amounts, and to sound twice is better than not at all.
  const isFresh = ({ reason, finding }: FindingItem) => reason === "new" && Math.abs(beatsSince(finding.since)) < 1.25;
  const isRemindingBeat = Math.floor(report.now / every) % Math.max(2, Math.round(remindAfter / every)) === 0;
  const hasAnythingOpen = report.sound || report.causes.some(isOpen);
  return {
    ...report,
    notices: [notice, ...report.notices],
    gaps: [],
    sound: isFirstUnsaved || report.findings.some(isFresh) || (isRemindingBeat && hasAnythingOpen),
    changed: true,
  };
}
