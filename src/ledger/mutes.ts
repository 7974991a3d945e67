import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { explain, UserError } from "../system/errors.ts";
import { ifPresent, listFolder, writeAtomically } from "../system/files.ts";
import { type FindingEntry, hasNews, isOpen, type Ledger } from "./ledger.ts";
import type { Observation } from "./types.ts";

const VERSION = 1;
const FILE_NAME = /^([a-z0-9]+)\.json$/;

const muteSchema = z.object({
  id: z.string(),
  /** What the user knew when they muted it. Anything more is news, and ends the mute. */
  marks: z.array(z.string()),
  until: z.number().nullable(),
  /** Who set it, in a group. */
  by: z.string().nullable(),
});

export type Mute = z.infer<typeof muteSchema>;

export function holds(mute: Mute, entry: FindingEntry, now: number): boolean {
  return isOpen(entry) && now < (mute.until ?? Infinity) && !hasNews(entry.finding.marks, mute.marks);
}

/** A mute whose finding is unknown, as after the state was lost, stays until a beat has checked everything. */
export function endedMutes(mutes: Mute[], ledger: Ledger, observation: Observation, now: number): Mute[] {
  const entries = new Map(ledger.findings.map((entry) => [entry.id, entry]));
  const sawEverything = observation.coverage === "all" && !ledger.causes.some(isOpen);
  return mutes.filter((mute) => {
    const entry = entries.get(mute.id);
    return entry ? !holds(mute, entry, now) : sawEverything;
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
