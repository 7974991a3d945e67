import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { ifPresent, writeAtomically } from "../system/files.ts";
import { readState } from "../system/state.ts";
import { emptyLedger, type Ledger } from "./ledger.ts";
import { fromVersion1, VERSION_1_CACHE } from "./migrate.ts";
import { ledgerSchema } from "./schema.ts";

const VERSION = 2;
const stored = z.object({ version: z.number(), ledger: z.unknown() });

/** A lost or damaged ledger starts empty, so whatever GitHub still shows is told once more. */
export function loadLedger(home: { state: string }): Ledger {
  const file = readState(join(home.state, "ledger.json"), stored);
  if (!file || file.version > VERSION) return emptyLedger();
  const ledger = file.version === 1 ? fromVersion1(file.ledger, home.state) : file.ledger;
  return ledgerSchema.safeParse(ledger).data ?? emptyLedger();
}

/** It holds evidence that GitHub may no longer have, so the write waits for the disk. A quiet pulse writes nothing. */
export function saveLedger(home: { state: string }, ledger: Ledger): void {
  const path = join(home.state, "ledger.json");
  const text = JSON.stringify({ version: VERSION, ledger });
  if (ifPresent(() => readFileSync(path, "utf8")) === text) return;
  writeAtomically(path, text);
  rmSync(join(home.state, VERSION_1_CACHE), { force: true });
}
