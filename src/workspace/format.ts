export const VERSION = 2;

/** An issue or a pull request. */
export interface Reference {
  repo: string;
  number: number;
}

/** `by` and `to` are workspace ids: a name, or the real path of a clone. */
export type Action =
  /** `born` is when the clone was made. One that is younger than the last at its path is a new workspace. */
  | { type: "join"; by: string; born?: number }
  | { type: "post"; by: string; to?: string; isForOwner?: boolean; text: string }
  /** `disk` is the mount point that the clone lies under. */
  | { type: "block"; by: string; text: string; on?: Reference; disk?: string }
  | { type: "unblock"; by: string }
  /** With `to`, the work is taken over from that holder, and from no other. */
  | { type: "claim"; by: string; to?: string; text: string }
  /** With `work`, only that claim ends. */
  | { type: "done"; by: string; text?: string; work?: string }
  /** The inbox is read as far as the entry `upTo`. `ids` are the waking messages read, before it or after. */
  | { type: "read"; by: string; upTo?: string; ids?: string[] }
  /** From the owner. `key` makes a repeat recognisable, and `about` is the mark of the blocker that it answers. */
  | { type: "tell"; to: string; text: string; key: string; about?: string }
  // The rest are from beats. `raising` is the id of a `block` entry.
  /** With `isDropped`, nothing was mended: the clone is gone. */
  | { type: "clear"; to: string; text: string; raising: string; isDropped?: boolean }
  /** The owner has been told of a blocker that a later one replaced. */
  | { type: "heard"; raising: string }
  | { type: "release"; to: string; work: string; text: string }
  | { type: "finding"; to: string; text: string; key: string; pull: string | null; wake: boolean }
  /** What agents wrote to the owner, as far as the entry `upTo`, was passed on. */
  | { type: "mailed"; upTo: string };

export type Entry = Action & { v: number; id: string; at: number };

/** The texts that each type must have. Not a zod schema, which would take longer to load than a whole `post` takes. */
const REQUIRED = new Map<unknown, string[]>(
  Object.entries({
    join: ["by"],
    post: ["by", "text"],
    block: ["by", "text"],
    unblock: ["by"],
    claim: ["by", "text"],
    done: ["by"],
    read: ["by"],
    tell: ["to", "text", "key"],
    clear: ["to", "text", "raising"],
    heard: ["raising"],
    release: ["to", "work", "text"],
    finding: ["to", "text", "key"],
    mailed: ["upTo"],
  } satisfies Record<Action["type"], string[]>),
);

/** Null for a line that is blank, torn or damaged. Of a newer version's entry, only `v` is known. */
export function parseEntry(line: string): Entry | null {
  const text = line.trim();
  if (!text) return null;
  try {
    const entry = JSON.parse(text);
    if (typeof entry.v !== "number") return null;
    if (entry.v > VERSION) return entry;
    const hasTexts = REQUIRED.get(entry.type)?.every((field) => typeof entry[field] === "string");
    return hasTexts && typeof entry.id === "string" && typeof entry.at === "number" ? entry : null;
  } catch {
    return null;
  }
}
