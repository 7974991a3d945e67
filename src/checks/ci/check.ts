import type { RepoCheck } from "../types.ts";
import { describe } from "./describe.ts";
import { type Evidence, evidenceSchema } from "./evidence.ts";
import { endOf } from "./judge/endings.ts";
import { judge } from "./judge/judge.ts";
import { prune } from "./prune.ts";
import { sync } from "./sync/sync.ts";

export const ci: RepoCheck<Evidence> = {
  name: "ci",
  on: "repository",
  evidence: evidenceSchema,

  async run(repo, previous) {
    const { facts, notes, cause } = await sync(repo, previous);
    const judgement = judge(facts);
    const { findings, blindSpot } = describe(facts, judgement);
    const unchecked = cause ?? blindSpot;
    const { evidence, runs } = prune(facts, judgement, unchecked);
    repo.notes.ci = { ...notes, history: { ...notes.history, runs } };
    return { findings, unchecked, evidence, endOf: (finding) => endOf(finding.key, facts, judgement) };
  },
};
