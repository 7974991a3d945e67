import { createHash, type Hash } from "node:crypto";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../config/home.ts";
import { listFolder } from "../system/files.ts";
import { entriesFile, unreadable } from "./entries.ts";
import { parseEntry } from "./format.ts";

const CHUNK_BYTES = 1024 * 1024;
/** As Dropbox, Syncthing, iCloud, OneDrive and Nextcloud name theirs. An editor's backup is none. */
const CONFLICT_COPY = /^entries.+\.jsonl$|^entries.*conflict/i;
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)/g;

/** The start of the file, in which no line was damaged. */
export interface Sound {
  length: number;
  digest: string;
  /** The file's size and time of change then. While they stay, nothing is read again. */
  stamp: string;
}

export type Audit =
  /** `isAppended`: all that was sound before is as it was, so a summary of it still holds. */
  { sound: Sound; isAppended: boolean; damagedLine?: never } | { sound: null; isAppended: false; damagedLine: number };

/** The paths of the copies that a sync tool left, which may hold the newer entries. */
export function conflictCopies(home: Home): string[] {
  const names = listFolder(home.board).filter((name) => CONFLICT_COPY.test(name));
  return names.map((name) => join(home.board, name));
}

/** Looks for a damaged line. What was sound `before` is only hashed, which is far quicker than parsing it. */
export function auditBoard(home: Home, before: Sound | null): Audit {
  let file: number | null = null;
  try {
    file = openSync(entriesFile(home), "r");
    return audit(file, before);
  } catch (error) {
    throw unreadable(entriesFile(home), error);
  } finally {
    if (file !== null) closeSync(file);
  }
}

function audit(file: number, before: Sound | null): Audit {
  const { size, ctimeMs } = fstatSync(file);
  const stamp = `${size} ${ctimeMs}`;
  if (before?.stamp === stamp) return { sound: before, isAppended: true };
  const start = before?.length ?? 0;
  const hash = hashOf(file, start);
  if (before && hash.copy().digest("hex") !== before.digest) return audit(file, null);

  const rest = readRange(file, start, size);
  const lines = rest.toString().split("\n");
  const damaged = lines.findIndex((line, index) => line.trim() && !parseEntry(line) && !isTorn(line, lines[index + 1]));
  if (damaged >= 0) return before ? audit(file, null) : { sound: null, isAppended: false, damagedLine: damaged + 1 };
  // The last line may still be being written.
  const whole = rest.subarray(0, rest.lastIndexOf("\n") + 1);
  const sound = { length: start + whole.length, digest: hash.update(whole).digest("hex"), stamp };
  return { sound, isAppended: before !== null };
}

/**
 * A write that was cut short leaves the start of an entry, or after a power cut zeros. It also lacks its own line
 * break, so no blank line parts it from the next.
 */
function isTorn(line: string, next: string | undefined): boolean {
  const outline = line.replaceAll("\0", "").replace(JSON_STRING, '"');
  return next?.trim() !== "" && /^(\{|$)/.test(outline) && !/"[^:,}\]\r]|[^:,{[]"/.test(outline);
}

function hashOf(file: number, length: number): Hash {
  const hash = createHash("sha1");
  for (let start = 0; start < length; start += CHUNK_BYTES) {
    hash.update(readRange(file, start, Math.min(length, start + CHUNK_BYTES)));
  }
  return hash;
}

function readRange(file: number, start: number, end: number): Buffer {
  const buffer = Buffer.allocUnsafe(Math.max(0, end - start));
  return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, start));
}
