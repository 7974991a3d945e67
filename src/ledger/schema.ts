import * as z from "zod";
import { KIND_NAMES } from "./kinds.ts";
import type { Ledger } from "./ledger.ts";

// As in config/schema.ts: a command loads one of the two before its other schemas.
z.config({ jitless: true });

const texts = z.array(z.string());
const scope = z.object({ check: z.string(), repo: z.string().nullable(), part: z.string().optional() });
const remembered = { scope, began: z.number(), ended: z.number().nullable(), told: texts.nullable() };
const numbered = z.object({ number: z.number(), title: z.string() });
const workspace = z.object({ id: z.string(), name: z.string() });

const target = z
  .object({
    pull: numbered,
    issue: numbered,
    branch: z.string(),
    fork: z.string(),
    sha: z.string(),
    pushedAt: z.number(),
    isOwn: z.boolean(),
    byStranger: z.boolean(),
    run: z.object({ id: z.number(), sha: z.string(), job: z.number().optional(), step: z.string().optional() }),
    feedback: texts,
    workspace,
    name: z.string(),
  })
  .partial();

const finding = z.object({
  key: z.string(),
  kind: z.enum(KIND_NAMES),
  target,
  detail: z.string(),
  why: z.string().optional(),
  url: z.string().nullable(),
  since: z.number().nullable(),
  marks: texts,
  lineage: z.string().optional(),
  count: z.number().optional(),
  holder: workspace.optional(),
  isAnswered: z.boolean().optional(),
});

const findingEntry = z.object({
  ...remembered,
  id: z.string(),
  finding,
  dropped: z.string().optional(),
  isOwedSound: z.boolean().optional(),
  listed: texts.nullable(),
  newsAt: z.record(z.string(), z.number()),
  pushes: z.number(),
  pushedAt: z.number().nullable(),
  handed: texts.optional(),
  isLooping: z.boolean().optional(),
});

const cause = z.object({
  key: z.string(),
  reason: z.string(),
  mend: z.string().nullable(),
  needsUser: z.boolean(),
  isSilent: z.boolean().optional(),
});

const waitingEntry = z.object({
  id: z.string(),
  scope,
  kind: z.enum(["review", "merge"]),
  target: target.extend({ pull: numbered }),
  url: z.string(),
  since: z.number(),
  isTold: z.boolean(),
});

const beat = z.object({
  at: z.number(),
  status: z.enum(["clear", "alert", "incomplete"]),
  delivery: z.enum(["sent", "held", "off", "failed"]),
  repos: z.number(),
  watched: z.number().optional(),
});

/** Only the findings are essential: damage to any other part costs that part, and keeps them open. */
export const ledgerSchema: z.ZodType<Ledger> = z.object({
  findings: z.array(findingEntry),
  causes: z.array(z.object({ ...remembered, cause, beatsInARow: z.number() })).catch([]),
  waiting: z.array(waitingEntry).catch([]),
  evidence: z.record(z.string(), z.unknown()).catch({}),
  notices: texts.catch([]),
  mail: z.array(z.object({ id: z.string(), from: z.string(), text: z.string() })).catch([]),
  gaps: z.array(z.object({ from: z.number(), to: z.number() })).catch([]),
  shown: texts.catch([]),
  audience: z.enum(["terminal", "channel"]).catch("terminal"),
  lastSound: z.number().catch(0),
  lastSent: z.number().catch(0),
  lastUnconfirmed: z.number().optional().catch(undefined),
  quietMessage: z.object({ chat: z.string(), id: z.number() }).nullable().catch(null),
  beats: z.array(beat).catch([]),
});
