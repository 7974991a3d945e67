import type { Cause, Finding, Mail, Scope, Waiting } from "./types.ts";

export type Status = "clear" | "alert" | "incomplete";
export type Delivery = "sent" | "held" | "off" | "failed";

interface Remembered {
  scope: Scope;
  began: number;
  /** An ended entry stays until a delivered message has mentioned it. */
  ended: number | null;
  /** The marks that have sounded; null until the entry has sounded at all. */
  told: string[] | null;
}

export interface FindingEntry extends Remembered {
  id: string;
  finding: Finding;
  /** Why it is no longer watched. An ended entry without this was resolved. */
  dropped?: string;
  /** It was dropped before it had sounded, so its drop does. */
  isOwedSound?: boolean;
  /** The marks that a delivered message has shown, with a sound or without. */
  listed: string[] | null;
  /** When each of its marks came. */
  newsAt: Record<string, number>;
  /** How many pushes it has outlived, and when the last one came. */
  pushes: number;
  pushedAt: number | null;
  /** The pieces of news that its agent has been handed. */
  handed?: string[];
  /** Its agent is no longer woken for it, and the person has yet to hear that. */
  isLooping?: boolean;
}

/** A scope has one, however its cause changes, so an outage that keeps changing its face sounds once. */
export interface CauseEntry extends Remembered {
  cause: Cause;
  beatsInARow: number;
}

export interface WaitingEntry extends Waiting {
  id: string;
  scope: Scope;
  since: number;
  isTold: boolean;
}

export interface BeatRecord {
  at: number;
  status: Status;
  delivery: Delivery;
  repos: number;
  /** `digestOf` the `repos` that it had. */
  watched?: number;
}

export interface Gap {
  from: number;
  to: number;
}

/** What is true, and what was told. Only `observe` changes the first, and only `acknowledge` the second. */
export interface Ledger {
  findings: FindingEntry[];
  causes: CauseEntry[];
  waiting: WaitingEntry[];
  /** What each check's verdicts rest on, by `scopeKey`. The check's own schema reads it. */
  evidence: Record<string, unknown>;
  /** These three wait for the next delivered message. */
  notices: string[];
  mail: Mail[];
  gaps: Gap[];
  /** The lasting notices that have been delivered, and still hold. */
  shown: string[];
  /** Who was told. What a terminal printed is still news for a phone. */
  audience: "terminal" | "channel";
  lastSound: number;
  lastSent: number;
  /** When a message last went out that may have rung, but was never confirmed. */
  lastUnconfirmed?: number;
  /** The last message, if it held no news and so may be rewritten. */
  quietMessage: { chat: string; id: number } | null;
  /** A day of full beats, oldest first. The last one stays however old it is. */
  beats: BeatRecord[];
}

export function emptyLedger(): Ledger {
  return {
    findings: [],
    causes: [],
    waiting: [],
    evidence: {},
    notices: [],
    mail: [],
    gaps: [],
    shown: [],
    audience: "terminal",
    lastSound: 0,
    lastSent: 0,
    quietMessage: null,
    beats: [],
  };
}

/** GitHub's names ignore letter case, so retyping one changes nothing. */
export function scopeKey({ check, repo, part }: Scope): string {
  return JSON.stringify([check, repo?.toLowerCase() ?? null, part ?? null]);
}

export function scopeOf({ check, repo, part }: Scope): Scope {
  return part === undefined ? { check, repo } : { check, repo, part };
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

export function statusOf({ findings, causes }: Pick<Ledger, "findings" | "causes">): Status {
  if (findings.some(isOpen)) return "alert";
  return causes.some(isOpen) ? "incomplete" : "clear";
}
