import { DAY } from "../system/duration.ts";
import { newId } from "./ids.ts";
import {
  type CauseEntry,
  type FindingEntry,
  isOpen,
  type Ledger,
  scopeKey,
  scopeOf,
  type WaitingEntry,
} from "./ledger.ts";
import { withProgress } from "./progress.ts";
import { type Cause, dropped, type Ending, type Finding, type Inspection, type Observation } from "./types.ts";

/** These bound the ledger while nothing can be delivered. */
const KEEP_ENDED = 30 * DAY;
const MOST_NOTICES = 20;
const MOST_MAIL = 500;
const UNWATCHED = dropped("the config no longer watches it");
const NOT_SET_UP = dropped("it is no longer set up");
const NO_EVIDENCE: Cause = {
  key: "no-evidence",
  reason: "An open finding is no longer shown, but nothing shows that it was fixed",
  mend: "It ends with the next result there.",
  needsUser: false,
  isSilent: true,
};

type Inspected = Map<string, Inspection>;

/** Brings the ledger up to date with what a beat saw. It changes nothing about what was told. */
export function observe(ledger: Ledger, observation: Observation, now: number): Ledger {
  const { inspections, coverage } = observation;
  const inspected: Inspected = new Map(inspections.map((inspection) => [scopeKey(inspection), inspection]));
  const isWatched = (key: string) => coverage !== "all" || inspected.has(key);
  const watched = <Entry extends CauseEntry | WaitingEntry>(entries: Entry[]) =>
    entries.filter(({ scope }) => isWatched(scopeKey(scope)));

  const { findings, unexplained } = observeFindings(ledger, inspected, isWatched, now);
  const notices = observation.notices.filter((notice) => !notice.lasting).map((notice) => notice.text);
  const evidence = [...inspected].flatMap(([key, { evidence }]) => (evidence === undefined ? [] : [[key, evidence]]));
  return {
    ...ledger,
    findings,
    causes: observeCauses(watched(ledger.causes), inspected, unexplained, { now, isBeat: coverage !== "pulse" }),
    waiting: observeWaiting(watched(ledger.waiting), inspected, findings, now),
    evidence: Object.fromEntries([...Object.entries(ledger.evidence).filter(([key]) => isWatched(key)), ...evidence]),
    notices: [...new Set([...ledger.notices, ...notices])].slice(-MOST_NOTICES),
    mail: [...ledger.mail, ...inspections.flatMap(({ mail = [] }) => mail)].slice(-MOST_MAIL),
    // A clock that was set back must not put a reminder or the day's report off.
    lastSound: Math.min(ledger.lastSound, now),
    lastSent: Math.min(ledger.lastSent, now),
  };
}

/** `unexplained` names the scopes in which a finding went missing without an ending. */
function observeFindings(ledger: Ledger, inspected: Inspected, isWatched: (scope: string) => boolean, now: number) {
  const before = ledger.findings.filter(({ ended }) => ended === null || now - ended < KEEP_ENDED);
  const entries = followMoves(before, inspected);
  const takenIds = new Set(before.map((entry) => entry.id));
  const times = { now, lastLook: ledger.beats.at(-1)?.at ?? 0 };
  const found = new Set<string>();
  for (const [scope, inspection] of inspected) {
    for (const finding of inspection.findings) {
      const key = scope + finding.key;
      const entry = entries.get(key) ?? newEntry(newId(key, takenIds), inspection, finding, now);
      // What half a look missed is not gone, and must not be news when it is seen again.
      const hidden = canHide(inspection.unchecked, finding) ? entry.finding.marks : [];
      const seen = { ...finding, marks: [...new Set([...hidden, ...finding.marks])] };
      entries.set(key, { ...withProgress(entry, seen, times), scope: scopeOf(inspection) });
      found.add(key);
    }
  }

  const unexplained = new Set<string>();
  for (const [key, entry] of entries) {
    if (found.has(key) || !isOpen(entry)) continue;
    const scope = scopeKey(entry.scope);
    const inspection = inspected.get(scope);
    if (inspection ? canHide(inspection.unchecked, entry.finding) : isWatched(scope)) continue;
    const ending = inspection ? inspection.endOf(entry.finding) : entry.scope.repo ? UNWATCHED : NOT_SET_UP;
    if (ending) entries.set(key, end(entry, ending, now));
    else unexplained.add(scope);
  }
  return { findings: [...entries.values()], unexplained };
}

function newEntry(id: string, scope: Inspection, finding: Finding, now: number): FindingEntry {
  const untold = { told: null, listed: null, newsAt: {}, pushes: 0, pushedAt: null };
  return { id, scope: scopeOf(scope), finding, began: now, ended: null, ...untold };
}

function end(entry: FindingEntry, ending: Ending, now: number): FindingEntry {
  if (ending.as === "resolved") return { ...entry, ended: now };
  return { ...entry, ended: now, dropped: ending.reason, isOwedSound: ending.isOwedSound && entry.told === null };
}

function canHide(cause: Cause | null, { key }: Finding): boolean {
  return cause !== null && (cause.hidesOnly?.includes(key) ?? true);
}

/** The entries by key: their own, or that of the finding that has taken their place. */
function followMoves(entries: FindingEntry[], inspected: Inspected): Map<string, FindingEntry> {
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

function observeCauses(
  before: CauseEntry[],
  inspected: Inspected,
  unexplained: Set<string>,
  { now, isBeat }: { now: number; isBeat: boolean },
) {
  const entries = new Map(before.map((entry) => [scopeKey(entry.scope), entry]));
  for (const [key, inspection] of inspected) {
    const entry = entries.get(key);
    const cause = inspection.unchecked ?? (unexplained.has(key) ? NO_EVIDENCE : null);
    if (cause) {
      const { began = now, told = null, beatsInARow = 0 } = entry ?? {};
      const streak = cause.isSilent ? 0 : beatsInARow + Number(isBeat);
      entries.set(key, { scope: scopeOf(inspection), cause, began, told, beatsInARow: streak, ended: null });
    } else if (!isBeat && inspection.repo === null) {
      // A pulse takes short cuts on this machine, so only a beat can tell that a fault there is over.
    } else if (entry?.told) {
      entries.set(key, { ...entry, beatsInARow: 0, ended: entry.ended ?? now });
    } else {
      entries.delete(key);
    }
  }
  return [...entries.values()];
}

/** A pull request with an open finding is not ready to merge, whatever GitHub says. */
function observeWaiting(before: WaitingEntry[], inspected: Inspected, findings: FindingEntry[], now: number) {
  const pullOf = (repo: string | null, number?: number) => `${repo?.toLowerCase()}#${number}`;
  const keyOf = ({ scope, kind, target }: Pick<WaitingEntry, "scope" | "kind" | "target">) =>
    `${kind} ${pullOf(scope.repo, target.pull.number)}`;
  const known = new Map(before.map((entry) => [keyOf(entry), entry]));
  const takenIds = new Set([...findings, ...before].map(({ id }) => id));
  const isUnseen = ({ scope }: WaitingEntry) => inspected.get(scopeKey(scope))?.unchecked !== null;
  const entries = new Map([...known].filter(([, entry]) => isUnseen(entry)));
  for (const inspection of inspected.values()) {
    for (const waiting of inspection.waiting ?? []) {
      const scope = scopeOf(inspection);
      const key = keyOf({ ...waiting, scope });
      const { id = newId(key, takenIds), since = waiting.since ?? now, isTold = false } = known.get(key) ?? {};
      entries.set(key, { ...waiting, scope, id, since, isTold });
    }
  }
  const troubled = new Set(
    findings.filter(isOpen).map(({ scope, finding }) => pullOf(scope.repo, finding.target.pull?.number)),
  );
  return [...entries.values()].filter(
    ({ kind, scope, target }) => kind !== "merge" || !troubled.has(pullOf(scope.repo, target.pull.number)),
  );
}
