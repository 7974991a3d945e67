import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { writeFileSync } from "atomically";
import { errorCode, errorMessage, UserError } from "./errors.ts";

const MEGABYTE = 1024 * 1024;
export const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;
/** What bytes that are not UTF-8 are read as. */
export const UNREADABLE = "\ufffd";

/** Runs `read`, and gives null only where the path is absent: an unreadable path still throws. */
export function ifPresent<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === "ENOENT") return null;
    throw error;
  }
}

/** A file that people edit, without its byte-order mark and with `\n` line ends. Null if absent. */
export function readText(path: string, maxMegabytes = 1): string | null {
  return decodeFile(path, maxMegabytes, { fatal: true });
}

/** As `readText`, for a file whose comments need not be UTF-8. The caller refuses `UNREADABLE` anywhere else. */
export function readSettings(path: string): string | null {
  const text = decodeFile(path, 1, { fatal: false });
  if (text?.includes("\0")) throw notUtf8(path);
  return text;
}

function decodeFile(path: string, maxMegabytes: number, options: { fatal: boolean }): string | null {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return null;
    if (stats.size > maxMegabytes * MEGABYTE) throw new Error(`it is over the limit of ${maxMegabytes} MB`);
    return new TextDecoder("utf-8", options).decode(readFileSync(path)).replace(/\r\n?/g, "\n");
  } catch (error) {
    if (errorCode(error) === "ERR_ENCODING_INVALID_ENCODED_DATA") throw notUtf8(path);
    throw new UserError(`${path} cannot be read: ${errorMessage(error)}.`);
  }
}

export function notUtf8(place: string): UserError {
  return new UserError(`${place} is not UTF-8 text.`, { mend: "Save it again as UTF-8." });
}

/** The names in a folder; none if it is absent. */
export function listFolder(path: string): string[] {
  return ifPresent(() => readdirSync(path)) ?? [];
}

export function ensureFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
}

/** Replaces a file whole or not at all, for the owner's eyes only. `durable` also waits for the disk. */
export function writeAtomically(path: string, text: string | Uint8Array, { durable = true } = {}): void {
  ensureFolder(dirname(path));
  writeFileSync(path, text, { mode: PRIVATE_FILE, fsync: durable });
}

/** Appends in one write, so that simultaneous writers do not interleave. `durable` also waits for the disk. */
export function append(path: string, text: string, { durable = true } = {}): void {
  ensureFolder(dirname(path));
  appendFileSync(path, text, { mode: PRIVATE_FILE, flush: durable });
}
