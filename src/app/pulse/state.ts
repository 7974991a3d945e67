import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Home } from "../../config/home.ts";
import { unsavedMark } from "../../ledger/unsaved.ts";
import { MINUTE } from "../../system/duration.ts";
import { readState, writeState } from "../../system/state.ts";

export const REST_AFTER_FAULT = 5 * MINUTE;

const repo = z.object({
  /** Of its most recently updated issue or pull request. */
  etag: z.string().optional(),
  activeAt: z.number(),
  askedAt: z.object({ runs: z.number(), issues: z.number() }),
  /** It has changed, and has not been checked in full since. */
  isChanged: z.boolean(),
  /** It is left alone until then, after a fault. */
  restsUntil: z.number(),
});

const stored = z.object({
  repos: z.record(z.string(), repo),
  /** The quota that pulses spent in the last hour. */
  spent: z.array(z.object({ at: z.number(), requests: z.number(), points: z.number() })),
});

export type RepoPulse = z.infer<typeof repo>;
export type PulseState = z.infer<typeof stored>;

export function loadPulseState(home: Home): PulseState {
  return readState(join(home.cache, "pulse.json"), stored) ?? { repos: {}, spent: [] };
}

/** False where it could not be written. */
export function savePulseState(home: Home, state: PulseState): boolean {
  return wasWritten(join(home.cache, "pulse.json"), state);
}

export function newRepoPulse(): RepoPulse {
  return { activeAt: 0, askedAt: { runs: 0, issues: 0 }, isChanged: false, restsUntil: 0 };
}

/** Whether the ledger can be saved. The file's time also tells `doctor` that `watch` is running. */
export function canSave(home: Home): boolean {
  return wasWritten(join(home.state, "writable"), true) && !existsSync(unsavedMark(home));
}

function wasWritten(path: string, value: unknown): boolean {
  try {
    writeState(path, value);
    return true;
  } catch {
    return false;
  }
}
