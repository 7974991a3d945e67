import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../config/home.ts";
import { writeState } from "../system/state.ts";
import { type Entry, entriesAfter, type Reference } from "./entries.ts";

const VERSION = 1;
const SAVE_AFTER_ENTRIES = 200;

export interface Raising {
  /** The id of the entry that raised the blocker. */
  id: string;
  reason: string;
  since: number;
  on: Reference | null;
  disk?: string;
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
  blocker: Raising | null;
  readUpTo: string | null;
}

/** What the entries add up to. A copy in state/ spares readers all but the newest entries. */
export class Summary {
  members = new Map<string, Member>();
  claims = new Map<string, Claim>();
  /** The ids of entries that lost a race, and so had no effect. */
  overtaken = new Set<string>();
  private lastId: string | null = null;
  private unsaved = 0;

  private constructor(private readonly home: Home) {}

  static read(home: Home): Summary {
    const summary = new Summary(home);
    summary.loadCopy();
    summary.catchUp();
    return summary;
  }

  /** Applies what has been appended since the last look, and gives those entries. */
  catchUp(): Entry[] {
    const { entries, isWhole } = entriesAfter(this.home, this.lastId);
    if (isWhole) Object.assign(this, new Summary(this.home));
    for (const entry of entries) {
      if (!this.apply(entry)) this.overtaken.add(entry.id);
      this.lastId = entry.id;
    }
    this.unsaved += entries.length;
    return entries;
  }

  claimOn(work: string): Claim | undefined {
    return this.claims.get(workKey(work));
  }

  claimsOf(holder: string): Claim[] {
    return [...this.claims.values()].filter((claim) => claim.holder === holder);
  }

  saveCopyIfDue(): void {
    if (this.unsaved < SAVE_AFTER_ENTRIES) return;
    const { lastId, members, claims, overtaken } = this;
    try {
      const copy = { version: VERSION, lastId, members: [...members], claims: [...claims], overtaken: [...overtaken] };
      writeState(this.copyFile(), copy);
      this.unsaved = 0;
    } catch {
      // Without the copy, the next reader is only slower.
    }
  }

  private copyFile(): string {
    return join(this.home.state, "board.json");
  }

  /** Not through a zod schema, which would take longer to load than a whole `post` takes. */
  private loadCopy(): void {
    try {
      const copy = JSON.parse(readFileSync(this.copyFile(), "utf8"));
      if (copy.version !== VERSION) return;
      this.members = new Map([...copy.members]);
      this.claims = new Map([...copy.claims]);
      this.overtaken = new Set([...copy.overtaken]);
      this.lastId = copy.lastId;
    } catch {
      // Without a last id, everything is added up afresh.
    }
  }

  /** False if an earlier entry got there first. */
  private apply(entry: Entry): boolean {
    if (entry.type === "tell") return true;
    if (entry.type === "clear") return this.clear(entry.to, entry.raising);
    const member = this.seen(entry.by, entry.at);
    switch (entry.type) {
      case "claim":
        return this.take({ work: entry.text, holder: entry.by, since: entry.at }, entry.to);
      case "block":
        member.blocker = { id: entry.id, reason: entry.text, since: entry.at, on: entry.on ?? null, disk: entry.disk };
        break;
      case "unblock":
        member.blocker = null;
        break;
      case "done":
        member.blocker = null;
        for (const { work } of this.claimsOf(entry.by)) this.claims.delete(workKey(work));
        break;
      case "read":
        member.readUpTo = entry.upTo;
        break;
    }
    return true;
  }

  private seen(id: string, at: number): Member {
    const member = this.members.get(id) ?? { id, firstSeen: at, lastSeen: at, blocker: null, readUpTo: null };
    member.lastSeen = at;
    this.members.set(id, member);
    return member;
  }

  private take(claim: Claim, from: string | undefined): boolean {
    const held = this.claimOn(claim.work);
    if (held && held.holder !== from) return false;
    this.claims.set(workKey(claim.work), claim);
    return true;
  }

  private clear(id: string, raising: string): boolean {
    const member = this.members.get(id);
    if (member?.blocker?.id !== raising) return false;
    member.blocker = null;
    return true;
  }
}

function workKey(work: string): string {
  return work.normalize().toLowerCase();
}
