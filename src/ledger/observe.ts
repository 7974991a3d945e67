import { createHash } from "node:crypto";
import { DAY } from "../system/duration.ts";
import { counted, someOf } from "../system/text.ts";
import { type CauseEntry, type FindingEntry, isOpen, type Ledger, scopeKey } from "./ledger.ts";
import type { Cause, Finding, Inspection, Observation, Scope } from "./types.ts";

const ID_LENGTH = 5;
/** These two bound the ledger while nothing can be delivered. */
const KEEP_ENDED = 30 * DAY;
const MOST_WAITING = 20;

/** Brings the ledger up to date with what a beat saw. It changes nothing about what was told. */
export function observe(ledger: Ledger, observation: Observation, now: number): Ledger {
  const inspected = new Map(observation.inspections.map((inspection) => [scopeKey(inspection), inspection]));
  const isWatched = ({ scope }: { scope: Scope }) => observation.coverage !== "all" || inspected.has(scopeKey(scope));
  const isWorthKeeping = ({ ended }: { ended: number | null }) => ended === null || now - ended < KEEP_ENDED;

  const abandoned = ledger.findings.filter((entry) => isOpen(entry) && !isWatched(entry));
  const findings = ledger.findings.filter((entry) => (isOpen(entry) ? isWatched(entry) : isWorthKeeping(entry)));
  const passing = observation.notices.filter((notice) => !notice.lasting).map((notice) => notice.text);
  return {
    ...ledger,
    findings: observeFindings(findings, inspected, now),
    causes: observeCauses(ledger.causes.filter(isWatched), inspected, now),
    waiting: [...new Set([...ledger.waiting, ...passing, ...noLongerWatched(abandoned)])].slice(-MOST_WAITING),
    // A clock that was set back must not put the reminder off.
    lastSound: Math.min(ledger.lastSound, now),
  };
}

function observeFindings(before: FindingEntry[], inspected: Map<string, Inspection>, now: number): FindingEntry[] {
  const known = followMoves(before, inspected);
  const takenIds = new Set(before.map((entry) => entry.id));
  const after = new Map<string, FindingEntry>();

  for (const [key, entry] of known) {
    const inspection = inspected.get(scopeKey(entry.scope));
    const wasChecked = inspection && !canHide(inspection.cause, entry.finding);
    after.set(key, wasChecked ? { ...entry, ended: entry.ended ?? now } : entry);
  }
  for (const { findings, cause, ...scope } of inspected.values()) {
    for (const finding of findings) {
      const key = scopeKey(scope) + finding.key;
      const entry = known.get(key) ?? { id: newId(key, takenIds), finding, began: now, told: null };
      // What half a look missed is not gone, and must not be news when it is seen again.
      const marks = canHide(cause, finding) ? [...new Set([...entry.finding.marks, ...finding.marks])] : finding.marks;
      after.set(key, { ...entry, scope, finding: { ...finding, marks }, ended: null });
    }
  }
  return [...after.values()];
}

function canHide(cause: Cause | null, { key }: Finding): boolean {
  return cause !== null && (cause.hidesOnly?.includes(key) ?? true);
}

/** The entries by key: their own, or that of the finding that has taken their place. */
function followMoves(entries: FindingEntry[], inspected: Map<string, Inspection>): Map<string, FindingEntry> {
  const known = new Map(entries.map((entry) => [scopeKey(entry.scope) + entry.finding.key, entry]));
  for (const entry of entries.filter((candidate) => candidate.finding.lineage && isOpen(candidate))) {
    const scope = scopeKey(entry.scope);
    const kin = inspected.get(scope)?.findings.filter(({ lineage }) => lineage === entry.finding.lineage) ?? [];
    const heir = kin.find(({ key }) => !known.has(scope + key));
    if (!heir || kin.some(({ key }) => key === entry.finding.key)) continue;
    known.delete(scope + entry.finding.key);
    known.set(scope + heir.key, entry);
  }
  return known;
}

function observeCauses(before: CauseEntry[], inspected: Map<string, Inspection>, now: number): CauseEntry[] {
  const entries = new Map(before.map((entry) => [scopeKey(entry.scope), entry]));
  for (const [key, { findings: _, cause, ...scope }] of inspected) {
    const entry = entries.get(key);
    if (cause) {
      const { began = now, told = null, beatsInARow = 0 } = entry ?? {};
      entries.set(key, { scope, cause, began, told, beatsInARow: beatsInARow + 1, ended: null });
    } else if (entry?.told) {
      entries.set(key, { ...entry, beatsInARow: 0, ended: entry.ended ?? now });
    } else {
      entries.delete(key);
    }
  }
  return [...entries.values()];
}

/** The same finding gets the same id on every machine, and after the state is lost. */
function newId(key: string, taken: Set<string>): string {
  const digits = BigInt(`0x${createHash("sha256").update(key).digest("hex")}`).toString(36);
  let length = ID_LENGTH;
  while (taken.has(digits.slice(-length))) length++;
  const id = digits.slice(-length);
  taken.add(id);
  return id;
}

function noLongerWatched(abandoned: FindingEntry[]): string[] {
  if (abandoned.length === 0) return [];
  const places = [...new Set(abandoned.map(({ scope }) => scope.repo ?? scope.part ?? scope.check))];
  return [`No longer checked: ${counted(abandoned.length, "open finding")} of ${someOf(places, 3)}.`];
}
