import type { Config } from "../config/schema.ts";
import type { Pull } from "../github/repository.ts";
import type { Finding } from "../ledger/types.ts";
import { counts, heading, openPulls, person } from "./pulls.ts";
import type { RepoCheck } from "./types.ts";

export const stale: RepoCheck = {
  name: "stale",
  isOn: (config) => config.pulls.staleAfter !== undefined,
  inspect: async (repo) => ({
    findings: judgeStale(await openPulls(repo), repo.config.pulls, repo.now()),
    cause: null,
  }),
};

function judgeStale(pulls: Pull[], rules: Config["pulls"], now: number): Finding[] {
  const { staleAfter = Number.POSITIVE_INFINITY } = rules;
  return pulls
    .filter((pull) => counts(pull, rules) && now - pull.updatedAt >= staleAfter)
    .map((pull) => ({
      key: `pull:${pull.number}`,
      kind: "stale",
      subject: heading(pull),
      detail: `by ${person(pull.author)}, no activity`,
      url: pull.url,
      since: pull.updatedAt,
      marks: [String(pull.updatedAt)],
    }));
}
