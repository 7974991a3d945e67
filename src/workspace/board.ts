import type { Home } from "../config/home.ts";
import { UserError } from "../system/errors.ts";
import { isClone, isDeleted } from "./clones.ts";
import { type Action, appendEntry } from "./entries.ts";
import { matching, plainName, shownNames } from "./names.ts";
import { type Member, type Raising, Summary } from "./summary.ts";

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
  readonly summary: Summary;
  private shown: Map<string, string> | undefined;

  constructor(readonly home: Home) {
    this.summary = Summary.read(home);
  }

  /** Appends an entry and reads it back. False if it had no effect, because another entry got there first. */
  record(action: Action, now: number): boolean {
    const id = appendEntry(this.home, action, now);
    if (!this.summary.catchUp().some((entry) => entry.id === id)) {
      throw new UserError("The board did not keep the entry.", { mend: "Run the command again.", exitCode: 1 });
    }
    this.shown = undefined;
    this.summary.saveCopyIfDue();
    return !this.summary.overtaken.has(id);
  }

  /** The most recently active first, and none whose clone is deleted. */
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
    const isPresent = ({ id, blocker }: Member) => !isDeleted(id, blocker?.disk);
    this.shown ??= shownNames([...this.summary.members.values()].filter(isPresent).map(({ id }) => id));
    return this.shown;
  }
}
