import { join } from "node:path";
import * as z from "zod";
import { readState, writeState } from "../system/state.ts";
import { emptyLedger, type Ledger } from "./ledger.ts";
import { CHECK_NAMES, KINDS } from "./types.ts";

const VERSION = 1;

const texts = z.array(z.string());
const remembered = {
  scope: z.object({ check: z.enum(CHECK_NAMES), repo: z.string().nullable(), part: z.string().optional() }),
  began: z.number(),
  ended: z.number().nullable(),
  told: texts.nullable(),
};
const finding = z.object({
  key: z.string(),
  kind: z.enum(KINDS),
  subject: z.string(),
  detail: z.string(),
  url: z.string().nullable(),
  since: z.number().nullable(),
  marks: texts,
  lineage: z.string().optional(),
  count: z.number().optional(),
});
const cause = z.object({ key: z.string(), reason: z.string(), mend: z.string().nullable(), needsUser: z.boolean() });
const beat = z.object({
  at: z.number(),
  status: z.enum(["clear", "alert", "incomplete"]),
  delivery: z.enum(["sent", "held", "off", "failed"]),
  repos: z.number(),
});

const stored = z.object({
  version: z.literal(VERSION),
  ledger: z.object({
    findings: z.array(z.object({ ...remembered, id: z.string(), finding })),
    causes: z.array(z.object({ ...remembered, cause, beatsInARow: z.number() })),
    waiting: texts,
    gaps: z.array(z.object({ from: z.number(), to: z.number() })),
    shown: texts,
    lastSound: z.number(),
    quietMessage: z.object({ chat: z.string(), id: z.number() }).nullable(),
    beats: z.array(beat),
  }),
});

/** A lost or damaged ledger starts empty, so whatever is open is told once more. */
export function loadLedger(home: { state: string }): Ledger {
  return readState(join(home.state, "ledger.json"), stored)?.ledger ?? emptyLedger();
}

export function saveLedger(home: { state: string }, ledger: Ledger): void {
  writeState(join(home.state, "ledger.json"), { version: VERSION, ledger });
}
