import type { Cause, Finding, Scope } from "./types.ts";

export type Status = "clear" | "alert" | "incomplete";
export type Delivery = "sent" | "held" | "off" | "failed";

interface Remembered {
  scope: Scope;
  began: number;
  /** An ended entry stays until a delivered message has mentioned it. */
  ended: number | null;
  /** The marks that the user has been told of; null until the entry was told at all. */
  told: string[] | null;
}

export interface FindingEntry extends Remembered {
  id: string;
  finding: Finding;
}

/** A scope has one, however its cause changes, so an outage that keeps changing its face sounds once. */
export interface CauseEntry extends Remembered {
  cause: Cause;
  beatsInARow: number;
}

export interface BeatRecord {
  at: number;
  status: Status;
  delivery: Delivery;
  repos: number;
}

export interface Gap {
  from: number;
  to: number;
}

/** What is true, and what was told. Only `observe` changes the first, and only `acknowledge` the second. */
export interface Ledger {
  findings: FindingEntry[];
  causes: CauseEntry[];
  /** Notices and gaps that wait for the next delivered message. */
  waiting: string[];
  gaps: Gap[];
  /** The lasting notices of the last delivered message. */
  shown: string[];
  lastSound: number;
  /** The last message, if it held no news and so may be rewritten. */
  quietMessage: { chat: string; id: number } | null;
  /** A day of full beats, oldest first. The last one stays however old it is. */
  beats: BeatRecord[];
}

export function emptyLedger(): Ledger {
  return { findings: [], causes: [], waiting: [], gaps: [], shown: [], lastSound: 0, quietMessage: null, beats: [] };
}

/** GitHub's names ignore letter case, so retyping one changes nothing. */
export function scopeKey({ check, repo, part }: Scope): string {
  return JSON.stringify([check, repo?.toLowerCase() ?? null, part ?? null]);
}

export function isOpen(entry: Remembered): boolean {
  return entry.ended === null;
}

export function since(entry: FindingEntry): number {
  return entry.finding.since ?? entry.began;
}

export function hasNews(marks: string[], known: string[] | null): boolean {
  const told = new Set(known);
  return known === null || marks.some((mark) => !told.has(mark));
}
