import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { asRecord } from "./asks.ts";

const TAIL_BYTES = 1024 * 1024;

/** The last lines of a file of JSON lines, oldest first. The first and the last may be cut, and are then left out. */
export function lastEntries(path: string): Record<string, unknown>[] {
  const lines = readPart(path, -TAIL_BYTES).split("\n");
  return lines.flatMap((line) => {
    try {
      return [asRecord(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}

/** So many bytes from the start of a file or, if negative, from its end. */
export function readPart(path: string, bytes: number): string {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const part = Buffer.alloc(Math.min(size, Math.abs(bytes)));
    readSync(file, part, 0, part.length, bytes < 0 ? size - part.length : 0);
    return part.toString();
  } finally {
    closeSync(file);
  }
}
