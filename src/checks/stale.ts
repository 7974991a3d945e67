import type { Config } from "../config/schema.ts";
import type { Pull } from "../github/repository.ts";
import { type Finding, RESOLVED } from "../ledger/types.ts";
import { counts, openPulls, person, pullTarget } from "./pulls.ts";
import type { RepoCheck } from "./types.ts";

export const stale: RepoCheck = {
  name: "stale",
  on: "repository",
  isOn: (config) => config.pulls.staleAfter !== undefined,
  run: async (repo) => ({
    findings: judgeStale(await openPulls(repo), repo.config.pulls, repo.now()),
    endOf: () => RESOLVED,
    unchecked: null,
  }),
};

function judgeStale(pulls: Pull[], rules: Config["pulls"], now: number): Finding[] {
  const { staleAfter = Number.POSITIVE_INFINITY } = rules;
  return pulls
    .filter((pull) => counts(pull, rules) && now - pull.updatedAt >= staleAfter)
    .map((pull) => ({
      key: `pull:${pull.number}`,
      kind: "stale",
      target: pullTarget(pull),
      detail: `by ${person(pull.author)}, no activity`,
      url: pull.url,
      since: pull.updatedAt,
      marks: [String(pull.updatedAt)],
    }));
}
