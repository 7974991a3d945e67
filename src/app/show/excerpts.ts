import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Home } from "../../config/home.ts";
import type { Finding } from "../../ledger/types.ts";
import { listFolder } from "../../system/files.ts";
import { readState, writeState } from "../../system/state.ts";

const reading = z.union([
  z.object({ excerpt: z.array(z.string()), why: z.string().nullable() }),
  z.object({ fault: z.string(), tries: z.number(), isFinal: z.boolean() }),
]);

/** What came of reading a job's log. */
export type Reading = z.output<typeof reading>;

/** A job whose log says why a finding failed. */
export interface FailedJob {
  repo: string;
  job: number;
  step: string | undefined;
  /** The file that its reading is kept in. */
  file: string;
}

export function failedJobOf(repo: string | null, { target: { run } }: Finding): FailedJob | null {
  return repo && run?.job ? { repo, job: run.job, step: run.step, file: `${run.id}-${run.job}.json` } : null;
}

export function loadReading(home: Home, { file }: FailedJob): Reading | null {
  return readState(join(folderOf(home), file), reading);
}

export function saveReading(home: Home, { file }: FailedJob, result: Reading): void {
  try {
    writeState(join(folderOf(home), file), result);
  } catch {
    // `show` reads the log again, and the beat's message tells of the disk.
  }
}

/** Removes the readings of all other jobs, once they are `age` old. */
export function pruneReadings(home: Home, wanted: FailedJob[], age: number): void {
  const files = new Set(wanted.map(({ file }) => file));
  try {
    for (const file of listFolder(folderOf(home)).filter((each) => !files.has(each))) {
      const path = join(folderOf(home), file);
      if (age === 0 || Date.now() - statSync(path).mtimeMs > age) rmSync(path, { force: true });
    }
  } catch {
    // The next beat tries again.
  }
}

function folderOf(home: Home): string {
  return join(home.cache, "excerpts");
}
