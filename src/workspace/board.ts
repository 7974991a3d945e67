import type { Home } from "../config/home.ts";
import { UserError } from "../system/errors.ts";
import { bornAt, isClone, isDeleted } from "./clones.ts";
import { loadCopy, saveCopy } from "./copy.ts";
import { appendEntry, entriesAfter } from "./entries.ts";
import type { Action, Entry } from "./format.ts";
import { matching, plainName, shownNames } from "./names.ts";
import { isRenewed, type Member, type Raising, Summary } from "./summary.ts";

const SAVE_AFTER_ENTRIES = 200;
/** A finding is as long as about this many other entries. */
const WEIGHT_OF_FINDING = 20;

export interface Workspace {
  id: string;
  name: string;
  /** Null for a workspace that is known by name alone. */
  path: string | null;
  lastSeen: number;
  claims: { work: string; since: number }[];
  blocker: Raising | null;
}

/** The board as it stands. Opening it writes nothing, and throws if it is unreadable or of a newer version. */
export class Board {
  summary: Summary;
  private shown: Map<string, string> | undefined;
  private unsaved = 0;

  /** `afresh` reads every entry, and trusts no copy of the summary. */
  constructor(
    readonly home: Home,
    { afresh = false } = {},
  ) {
    this.summary = afresh ? new Summary() : loadCopy(home);
    this.catchUp();
    if (afresh) this.unsaved = SAVE_AFTER_ENTRIES;
  }

  /** Applies what has been appended since the last look, and gives those entries. */
  catchUp(): Entry[] {
    const { entries, isWhole } = entriesAfter(this.home, this.summary.lastId);
    if (isWhole) this.summary = new Summary();
    for (const entry of entries) {
      this.summary.add(entry);
      this.unsaved += entry.type === "finding" ? WEIGHT_OF_FINDING : 1;
    }
    this.shown = undefined;
    return entries;
  }

  /** Appends an entry and reads it back. False if it had no effect, because another entry got there first. */
  record(action: Action, now: number): boolean {
    if ("by" in action && isClone(action.by)) this.join(action.by, now);
    return this.append(action, now);
  }

  /** Makes a workspace known, if it is not yet. A clone that was made anew leaves its forerunner's things behind. */
  join(id: string, now: number): void {
    const born = bornAt(id);
    const member = this.summary.members.get(id);
    if (!member || (born ?? 0) > (member.born ?? 0)) this.append({ type: "join", by: id, born }, now);
  }

  saveCopyIfDue(): void {
    if (this.unsaved < SAVE_AFTER_ENTRIES) return;
    saveCopy(this.home, this.summary);
    this.unsaved = 0;
  }

  /** Whether the clone that the board knows by this id was deleted, even if another has been made in its place. */
  isGone(id: string): boolean {
    const member = this.summary.members.get(id);
    return isDeleted(id, member?.blocker?.disk) || (member !== undefined && isRenewed(member, bornAt(id)));
  }

  /** Undefined for a newcomer, also at the path of a clone that is gone. */
  member(id: string): Member | undefined {
    return this.isGone(id) ? undefined : this.summary.members.get(id);
  }

  /** The most recently active first, and none whose clone is gone. */
  workspaces(): Workspace[] {
    const members = [...this.summary.members.values()].filter(({ id }) => this.names().has(id));
    const workspaces = members.map(({ id, lastSeen, blocker }) => {
      const claims = this.summary.claimsOf(id).map(({ work, since }) => ({ work, since }));
      return { id, name: this.nameOf(id), path: isClone(id) ? id : null, lastSeen, claims, blocker };
    });
    return workspaces.sort((one, other) => other.lastSeen - one.lastSeen);
  }

  nameOf(id: string): string {
    return this.names().get(id) ?? plainName(id);
  }

  /** The ids of the workspaces that a typed name can mean. */
  find(name: string): string[] {
    return matching([...this.names().keys()], name);
  }

  private names(): Map<string, string> {
    this.shown ??= shownNames([...this.summary.members.keys()].filter((id) => !this.isGone(id)));
    return this.shown;
  }

  private append(action: Action, now: number): boolean {
    const id = appendEntry(this.home, action, now);
    if (!this.catchUp().some((entry) => entry.id === id)) {
      throw new UserError("The board did not keep the entry.", { mend: "Run the command again.", exitCode: 1 });
    }
    this.saveCopyIfDue();
    return !this.summary.overtaken.has(id);
  }
}
