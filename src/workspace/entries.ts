import { closeSync, fstatSync, lstatSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../config/home.ts";
import { errorMessage, UserError } from "../system/errors.ts";
import { append } from "../system/files.ts";
import { type Action, type Entry, parseEntry, VERSION } from "./format.ts";

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;
const IF_PRESENT = { throwIfNoEntry: false };

export function entriesFile(home: Home): string {
  return join(home.board, "entries.jsonl");
}

/** False only where there is none. A board that is out of reach, as behind a link to an absent disk, throws. */
export function hasBoard(home: Home): boolean {
  const path = entriesFile(home);
  try {
    if (statSync(path, IF_PRESENT)) return true;
    const link = [home.board, path].find((each) => lstatSync(each, IF_PRESENT) && !statSync(each, IF_PRESENT));
    if (link) throw new Error(`the link ${link} leads nowhere`);
    return false;
  } catch (error) {
    throw unreadable(path, error);
  }
}

export function unreadable(path: string, error: unknown): UserError {
  return new UserError(`${path} cannot be read: ${errorMessage(error)}.`, {
    mend: "Check that its disk is mounted, and that you may read it.",
    exitCode: 1,
  });
}

/** Adds one entry, and gives its id. The order in the file is the order of events, so no lock is needed. */
export function appendEntry(home: Home, action: Action, now: number): string {
  const id = crypto.randomUUID().slice(-12);
  try {
    // The first line break ends whatever a killed writer or a full disk left unfinished.
    append(entriesFile(home), `\n${JSON.stringify({ v: VERSION, id, at: now, ...action })}\n`);
  } catch (error) {
    throw new UserError(`The board cannot be written: ${errorMessage(error)}.`, {
      mend: `Check the free space and permissions of ${home.board}. For an agent in a sandbox, \`heartbeat connect\` opens that folder.`,
      exitCode: 1,
    });
  }
  return id;
}

/** Reads back from the end, only as far as the caller goes. */
export function* newestFirst(home: Home): Generator<Entry> {
  const path = entriesFile(home);
  if (!hasBoard(home)) return;
  for (const lines of chunksFromEnd(path)) {
    for (const line of lines.reverse()) {
      const entry = parseEntry(line);
      // A torn line was never acknowledged to its writer, and beats report a damaged one.
      if (!entry) continue;
      if (entry.v > VERSION) {
        throw new UserError(`${path} was written by a newer heartbeat.`, { mend: "Upgrade heartbeat.", exitCode: 1 });
      }
      yield entry;
    }
  }
}

export function findEntry(home: Home, id: string): Entry | null {
  for (const entry of newestFirst(home)) if (entry.id === id) return entry;
  return null;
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

function* chunksFromEnd(path: string): Generator<string[]> {
  let file: number | null = null;
  try {
    file = openSync(path, "r");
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
    throw unreadable(path, error);
  } finally {
    if (file !== null) closeSync(file);
  }
}
