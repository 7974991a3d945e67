import { join } from "node:path";
import * as z from "zod";
import { readState } from "../system/state.ts";
import { scopeKey } from "./ledger.ts";
import type { Target } from "./types.ts";

/** Version 1 kept its evidence in this file of `state/`. */
export const VERSION_1_CACHE = "github.json";

const finding = z.looseObject({
  key: z.string(),
  kind: z.string(),
  subject: z.string(),
  since: z.number().nullable(),
  marks: z.array(z.string()),
});
const version1 = z.looseObject({
  findings: z.array(z.looseObject({ finding, began: z.number(), told: z.unknown() })),
  waiting: z.array(z.string()),
  beats: z.array(z.looseObject({ at: z.number(), delivery: z.string() })),
});
const cache = z.object({
  version: z.literal(3),
  globs: z.record(z.string(), z.array(z.string())),
  repos: z.record(z.string(), z.object({ notes: z.object({ ci: z.unknown().optional() }) })),
});

/** A ledger of heartbeat 0.1.0 in today's shape, for the schema to check. Each check migrates its own evidence. */
export function fromVersion1(stored: unknown, state: string): unknown {
  const old = version1.safeParse(stored).data;
  if (!old) return null;
  const { globs = {}, repos = {} } = readState(join(state, VERSION_1_CACHE), cache) ?? {};
  const evidence = [
    ...Object.entries(globs).map(([repo, matches]) => [scopeKey({ check: "ci", repo }), { matches }]),
    ...Object.entries(repos).map(([repo, { notes }]) => [scopeKey({ check: "ci", repo }), notes.ci]),
  ];
  return {
    ...old,
    findings: old.findings.map(({ finding, ...entry }) => ({
      ...entry,
      finding: { ...finding, target: targetOf(finding) },
      listed: entry.told,
      newsAt: Object.fromEntries(finding.marks.map((mark) => [mark, finding.since ?? entry.began])),
      pushes: 0,
      pushedAt: null,
    })),
    waiting: [],
    evidence: Object.fromEntries(evidence),
    notices: old.waiting,
    mail: [],
    audience: old.beats.length > 0 && old.beats.every(({ delivery }) => delivery === "off") ? "terminal" : "channel",
    lastSent: old.beats.findLast(({ delivery }) => delivery === "sent")?.at ?? 0,
  };
}

function targetOf({ key, kind, subject }: z.infer<typeof finding>): Target {
  if (kind === "command") return { name: subject };
  if (key.startsWith("ref:")) return { branch: subject };
  if (key.startsWith("workspace:")) {
    return { workspace: { id: key.slice("workspace:".length), name: subject.slice("workspace ".length) } };
  }
  const numbered = { number: Number(key.split(":")[1]), title: subject.replace(/^#\d+ ?/, "") };
  return key.startsWith("pull:") ? { pull: numbered } : { issue: numbered };
}
