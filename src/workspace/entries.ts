import { randomUUID } from "node:crypto";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../config/home.ts";
import { errorMessage, UserError } from "../system/errors.ts";
import { append, ifPresent } from "../system/files.ts";

const VERSION = 1;
const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

/** An issue or a pull request. */
export interface Reference {
  repo: string;
  number: number;
}

/** `by` and `to` are workspace ids: a name, or the real path of a clone. */
export type Action =
  | { type: "post"; by: string; to?: string; text: string }
  /** `disk` is the mount point that the clone lies under. */
  | { type: "block"; by: string; text: string; on?: Reference; disk?: string }
  | { type: "unblock"; by: string }
  /** With `to`, the work is taken over from that holder, and from no other. */
  | { type: "claim"; by: string; to?: string; text: string }
  | { type: "done"; by: string; text?: string }
  /** `upTo` is the id of the last entry that the workspace's inbox has covered. */
  | { type: "read"; by: string; upTo: string }
  /** From the owner. `key` makes a repeat recognisable. */
  | { type: "tell"; to: string; text: string; key: string }
  /** From a beat. `raising` is the id of the `block` entry that it ends. */
  | { type: "clear"; to: string; text: string; raising: string };

export type Entry = Action & { v: number; id: string; at: number };

function entriesFile(home: Home): string {
  return join(home.board, "entries.jsonl");
}

/** Adds one entry, and gives its id. The order in the file is the order of events, so no lock is needed. */
export function appendEntry(home: Home, action: Action, now: number): string {
  const id = randomUUID().slice(-12);
  try {
    // The first line break ends whatever a killed writer or a full disk left unfinished.
    append(entriesFile(home), `\n${JSON.stringify({ v: VERSION, id, at: now, ...action })}\n`);
  } catch (error) {
    throw new UserError(`The board cannot be written: ${errorMessage(error)}.`, {
      mend: `Check the free space and permissions of ${home.board}.`,
      exitCode: 1,
    });
  }
  return id;
}

/** Reads back from the end, only as far as the caller goes. */
export function* newestFirst(home: Home): Generator<Entry> {
  const path = entriesFile(home);
  for (const lines of chunksFromEnd(path)) {
    for (const line of lines.reverse()) {
      const entry = parseEntry(line);
      if (!entry) continue;
      if (entry.v > VERSION) {
        throw new UserError(`${path} was written by a newer heartbeat.`, { mend: "Upgrade heartbeat.", exitCode: 1 });
      }
      yield entry;
    }
  }
}

/** The entries after the one with this id, oldest first. Where there is no such entry, all of them. */
export function entriesAfter(home: Home, id: string | null): { entries: Entry[]; isWhole: boolean } {
  const entries: Entry[] = [];
  for (const entry of newestFirst(home)) {
    if (entry.id === id) return { entries: entries.reverse(), isWhole: false };
    entries.push(entry);
  }
  return { entries: entries.reverse(), isWhole: true };
}

/** An unfinished line was never acknowledged to its writer, so skipping it loses nothing. */
function parseEntry(line: string): Entry | null {
  if (!line) return null;
  try {
    const entry = JSON.parse(line);
    return typeof entry.v === "number" ? entry : null;
  } catch {
    return null;
  }
}

function* chunksFromEnd(path: string): Generator<string[]> {
  let file: number | null = null;
  try {
    file = ifPresent(() => openSync(path, "r"));
    if (file === null) return;
    let cutLine = Buffer.alloc(0);
    for (let end = fstatSync(file).size; end > 0; end -= CHUNK_BYTES) {
      const start = Math.max(0, end - CHUNK_BYTES);
      const chunk = Buffer.alloc(end - start + cutLine.length);
      readSync(file, chunk, 0, end - start, start);
      cutLine.copy(chunk, end - start);
      const wholeFrom = start === 0 ? 0 : chunk.indexOf(NEWLINE) + 1;
      cutLine = chunk.subarray(0, wholeFrom);
      yield chunk.toString("utf8", wholeFrom).split("\n");
    }
  } catch (error) {
    throw new UserError(`${path} cannot be read: ${errorMessage(error)}.`, { exitCode: 1 });
  } finally {
    if (file !== null) closeSync(file);
  }
}
