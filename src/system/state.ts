import { readFileSync } from "node:fs";
import type { ZodType } from "zod";
import { writeAtomically } from "./files.ts";

/** What a beat remembered. Null if the file is absent, damaged or of another version: the caller starts afresh. */
export function readState<T>(path: string, schema: ZodType<T>): T | null {
  try {
    return schema.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return null;
  }
}

/** State can be rebuilt, so a beat does not wait for the disk. Throws if the disk is full or read-only. */
export function writeState(path: string, value: unknown): void {
  writeAtomically(path, JSON.stringify(value), { durable: false });
}
