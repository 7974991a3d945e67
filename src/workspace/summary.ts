import type { Entry, Reference } from "./format.ts";

/** These keep the summary small, however long the board grows. */
const MOST_HANDED = 2000;
const MOST_WAKING = 2000;
const MOST_FORMER = 20;

export interface Raising {
  /** The id of the entry that raised the blocker. */
  id: string;
  reason: string;
  since: number;
  on: Reference | null;
  disk?: string;
  /** The id of the owner's first message since. */
  answer?: string;
  /** The workspace has read that message. */
  isAnswered?: boolean;
}

/** A blocker that the owner may not have heard of yet, and that a later one, or a new clone, has pushed aside. */
export interface Displaced extends Raising {
  workspaceId: string;
  /** A new clone has taken the path of the one that raised it. */
  isGone: boolean;
}

export interface Claim {
  work: string;
  holder: string;
  since: number;
}

export interface Member {
  id: string;
  firstSeen: number;
  lastSeen: number;
  /** When its clone was made, if that is known. */
  born?: number;
  /** The id of the entry with which it took the place of an earlier clone. */
  renewedAt?: string;
  blocker: Raising | null;
  /** When it last ran `unblock`, with or without a blocker on the board. */
  unblockedAt: number | null;
  readUpTo: string | null;
  /** The work that it has stopped holding since it was last done with everything, as `workKey` gives it. */
  former: string[];
}

/** A finding that was put in an inbox. */
export interface Handed {
  to: string;
  key: string;
  /** Such as `acme/app#7`. */
  pull: string | null;
  wake: boolean;
  at: number;
}

/** What the entries add up to. */
export class Summary {
  members = new Map<string, Member>();
  /** By `workKey`. */
  claims = new Map<string, Claim>();
  /** By id, oldest first. */
  displaced = new Map<string, Displaced>();
  /** By key, oldest first. */
  handed = new Map<string, Handed>();
  /** The unread messages that should wake an agent: for the id of each, that of its workspace. */
  waking = new Map<string, string>();
  /** For each workspace or name that was ever written to, the id of the first such entry. */
  firstTo = new Map<string, string>();
  /** The ids of entries that lost a race, and so had no effect. */
  overtaken = new Set<string>();
  /** The id of the last entry that a beat passed on to the owner. */
  mailedUpTo: string | null = null;
  lastId: string | null = null;

  add(entry: Entry): void {
    if (this.apply(entry) === false) this.overtaken.add(entry.id);
    if ("to" in entry && entry.to && !this.firstTo.has(entry.to)) this.firstTo.set(entry.to, entry.id);
    this.lastId = entry.id;
  }

  claimOn(work: string): Claim | undefined {
    return this.claims.get(workKey(work));
  }

  claimsOf(holder: string): Claim[] {
    return [...this.claims.values()].filter((claim) => claim.holder === holder);
  }

  wakingFor(id: string): string[] {
    return [...this.waking].filter(([, to]) => to === id).map(([message]) => message);
  }

  /** False if an earlier entry got there first. */
  private apply(entry: Entry): unknown {
    if ("by" in entry) return this.applyOwn(entry, this.seen(entry.by, entry.at));
    switch (entry.type) {
      case "tell":
        return this.tell(entry);
      case "finding":
        return this.hand(entry);
      case "clear":
        return this.displaced.delete(entry.raising) || this.clear(entry.to, entry.raising);
      case "heard":
        return this.displaced.delete(entry.raising);
      case "release":
        return this.release(entry.to, entry.work);
      case "mailed":
        this.mailedUpTo = entry.upTo;
        return true;
    }
  }

  private applyOwn(entry: Extract<Entry, { by: string }>, member: Member): unknown {
    switch (entry.type) {
      case "join":
        return this.join(member, entry);
      case "claim":
        return this.take({ work: entry.text, holder: entry.by, since: entry.at }, entry.to);
      case "block":
        return this.block(member, entry);
      case "unblock":
        member.unblockedAt = entry.at;
        return this.unblock(member);
      case "done":
        return entry.work === undefined ? this.finish(member) : this.release(member.id, entry.work);
      case "read":
        return this.read(member, entry);
      case "post":
        return true;
    }
  }

  private seen(id: string, at: number): Member {
    const member = this.members.get(id) ?? newMember(id, at);
    member.lastSeen = at;
    this.members.set(id, member);
    return member;
  }

  private join(member: Member, { id, at, born }: EntryOf<"join">): void {
    member.born ??= born;
    if (!isRenewed(member, born)) return;
    this.displace(member);
    for (const each of this.displaced.values()) each.isGone ||= each.workspaceId === member.id;
    for (const message of this.wakingFor(member.id)) this.waking.delete(message);
    this.finish(member);
    this.members.set(member.id, { ...newMember(member.id, at), born, renewedAt: id });
  }

  private block(member: Member, { v, id, text, at, on, disk }: EntryOf<"block">): void {
    // Version 1 did not record which blockers the owner had heard of.
    if (v > 1) this.displace(member);
    member.blocker = { id, reason: text, since: at, on: on ?? null, disk };
  }

  private displace({ id, blocker }: Member): void {
    if (blocker) this.displaced.set(blocker.id, { ...blocker, workspaceId: id, isGone: false });
  }

  private unblock(member: Member): void {
    member.blocker = null;
    for (const { id, workspaceId, isGone } of this.displaced.values()) {
      if (workspaceId === member.id && !isGone) this.displaced.delete(id);
    }
  }

  private clear(id: string, raising: string): boolean {
    const member = this.members.get(id);
    if (member?.blocker?.id !== raising) return false;
    member.blocker = null;
    return true;
  }

  private finish(member: Member): void {
    this.unblock(member);
    for (const { work } of this.claimsOf(member.id)) this.claims.delete(workKey(work));
    member.former = [];
  }

  private take(claim: Claim, from: string | undefined): boolean {
    const held = this.claimOn(claim.work);
    if (held && held.holder !== from) return false;
    if (held) this.release(held.holder, held.work);
    this.claims.set(workKey(claim.work), claim);
    return true;
  }

  private release(holder: string, work: string): boolean {
    const member = this.members.get(holder);
    if (!member || this.claimOn(work)?.holder !== holder) return false;
    member.former = [...member.former, workKey(work)].slice(-MOST_FORMER);
    return this.claims.delete(workKey(work));
  }

  private tell({ id, to, about }: EntryOf<"tell">): void {
    const blocker = this.members.get(to)?.blocker;
    if (blocker && (about ?? blocker.id) === blocker.id) blocker.answer ??= id;
    keepNewest(this.waking.set(id, to), MOST_WAKING);
  }

  private hand({ id, to, key, pull, wake, at }: EntryOf<"finding">): boolean {
    if (this.handed.has(key)) return false;
    keepNewest(this.handed.set(key, { to, key, pull, wake, at }), MOST_HANDED);
    if (wake) keepNewest(this.waking.set(id, to), MOST_WAKING);
    return true;
  }

  /** Of two that take the same message, only the first gets it. A mark without `ids` is version 1's, and covers all. */
  private read(member: Member, { upTo, ids = this.wakingFor(member.id) }: EntryOf<"read">): boolean {
    if (!upTo && !ids.every((id) => this.waking.has(id))) return false;
    for (const id of ids) this.waking.delete(id);
    if (member.blocker?.answer && ids.includes(member.blocker.answer)) member.blocker.isAnswered = true;
    member.readUpTo = upTo ?? member.readUpTo;
    return true;
  }
}

type EntryOf<Type> = Extract<Entry, { type: Type }>;

/** Whether a clone made at `born` is a later one than this member's. */
export function isRenewed(member: Member, born: number | undefined): boolean {
  return born !== undefined && member.born !== undefined && born > member.born;
}

export function workKey(work: string): string {
  return work.normalize().toLowerCase();
}

function newMember(id: string, at: number): Member {
  return { id, firstSeen: at, lastSeen: at, blocker: null, unblockedAt: null, readUpTo: null, former: [] };
}

function keepNewest(table: Map<string, unknown>, most: number): void {
  if (table.size > most) table.delete(table.keys().next().value ?? "");
}
