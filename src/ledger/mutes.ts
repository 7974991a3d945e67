import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import * as z from "zod";
import { explain, UserError } from "../system/errors.ts";
import { ifPresent, listFolder, writeAtomically } from "../system/files.ts";
import { type FindingEntry, hasNews, isOpen, type Ledger } from "./ledger.ts";
import type { Finding } from "./types.ts";

const VERSION = 1;
const FILE_NAME = /^([a-z0-9]+)\.json$/;

const muteSchema = z.object({
  id: z.string(),
  /** What the user knew when they muted it. Anything more is news. */
  marks: z.array(z.string()),
  until: z.number().nullable(),
  /** Who set it, in a group. */
  by: z.string().nullable(),
  /** `reasonOf` the blocker that was muted. */
  reason: z.string().optional(),
});

export type Mute = z.infer<typeof muteSchema>;

/** One with a time holds through news, except a blocker's new reason. One without ends with any news. */
export function holds(mute: Mute, { finding }: FindingEntry, now: number): boolean {
  const isKnown = !hasNews(finding.marks, mute.marks);
  if (mute.until === null) return isKnown;
  return now < mute.until && (isKnown || !finding.target.workspace || reasonOf(finding) === mute.reason);
}

/** Stands for what a blocker asks, without storing it. */
export function reasonOf({ detail, why }: Finding): string {
  return crc32(`${detail}\n${why}`).toString(16);
}

/** A mute is the user's data. It ends by its own terms, and never because its finding is out of sight. */
export function endedMutes(mutes: Mute[], ledger: Ledger, now: number): Mute[] {
  const entries = new Map(ledger.findings.map((entry) => [entry.id, entry]));
  return mutes.filter((mute) => {
    if (mute.until !== null) return now >= mute.until;
    const entry = entries.get(mute.id);
    return entry !== undefined && (isOpen(entry) ? !holds(mute, entry, now) : !entry.dropped);
  });
}

/** One file a mute, so that a command and a running beat never overwrite each other. An unreadable one mutes nothing. */
export function loadMutes(folder: string): { mutes: Mute[]; faults: string[] } {
  const mutes: Mute[] = [];
  const faults: string[] = [];
  const attempt = (read: () => void) => {
    try {
      read();
    } catch (error) {
      faults.push(explain(error));
    }
  };
  attempt(() => {
    for (const name of listFolder(folder)) {
      const id = FILE_NAME.exec(name)?.[1];
      if (id) attempt(() => mutes.push(...readMute(folder, id)));
    }
  });
  return { mutes, faults };
}

export function saveMute(folder: string, mute: Mute): void {
  readMute(folder, mute.id);
  writeAtomically(pathOf(folder, mute.id), `${JSON.stringify({ version: VERSION, ...mute })}\n`);
}

/** Gives whether there was such a mute. */
export function removeMute(folder: string, id: string): boolean {
  const existed = readMute(folder, id).length > 0;
  rmSync(pathOf(folder, id), { force: true });
  return existed;
}

/** Throws for a file that is not ours to change. */
function readMute(folder: string, id: string): Mute[] {
  const path = pathOf(folder, id);
  const text = ifPresent(() => readFileSync(path, "utf8"));
  if (text === null) return [];
  let version: unknown;
  try {
    const stored = JSON.parse(text);
    version = stored.version;
    if (version === VERSION) return [{ ...muteSchema.parse(stored), id }];
  } catch {
    // Told below.
  }
  if (Number(version) > VERSION) {
    throw new UserError(`${path} was written by a newer heartbeat.`, { mend: "Upgrade heartbeat.", exitCode: 1 });
  }
  throw new UserError(`${path} is damaged, and mutes nothing.`, { mend: "Delete it.", exitCode: 1 });
}

function pathOf(folder: string, id: string): string {
  return join(folder, `${id}.json`);
}
