import type { Config } from "../config/schema.ts";
import type { Pull } from "../github/repository.ts";
import { dropped, type Finding, RESOLVED } from "../ledger/types.ts";
import { counts, endOfPull, openPulls, person, pullTarget } from "./pulls.ts";
import type { RepoCheck } from "./types.ts";

export const stale: RepoCheck = {
  name: "stale",
  on: "repository",
  isOn: (config) => config.pulls.staleAfter !== undefined,
  async run(repo) {
    const rules = repo.config.pulls;
    const open = await openPulls(repo);
    return {
      findings: judgeStale(open, rules, repo.now()),
      endOf: ({ target, since }) =>
        endOfPull(open, target.pull?.number, rules, ({ updatedAt }) =>
          updatedAt === since ? dropped("pulls.staleAfter is longer now") : RESOLVED,
        ),
      unchecked: null,
    };
  },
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
