import { renameSync, statSync } from "node:fs";
import { append } from "./files.ts";
import { oneLine } from "./text.ts";

const ROTATE_AT_BYTES = 512 * 1024;

/** Adds one line, keeping one older file beside the log. A log that cannot be written stops nothing. */
export function writeLog(path: string, now: number, line: string): void {
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_AT_BYTES) renameSync(path, `${path}.1`);
    append(path, `${new Date(now).toISOString()} ${oneLine(line)}\n`, { durable: false });
  } catch {
    // The beat's message tells of a full or read-only disk.
  }
}
