import type { Config } from "../config/schema.ts";
import type { Overview } from "../github/overview.ts";
import { isTrusted } from "../github/people.ts";
import { dropped, type Ending, type Finding, RESOLVED, type Target } from "../ledger/types.ts";
import { checkMerges } from "./conflicts.ts";
import { counts, endOfPull, findLabel, pullTarget } from "./pulls.ts";
import type { RepoCheck } from "./types.ts";

const LABELLED = "labelled ";

/** Labels and merge conflicts on GitHub. The blockers of this machine's workspaces come from board.ts. */
export const blockers: RepoCheck = {
  name: "blockers",
  on: "repository",
  async run(repo, previous) {
    const { config } = repo;
    const seen = await repo.overview;
    const pulls = seen.pulls.filter((pull) => counts(pull, config.pulls));
    const merges = await checkMerges(repo, pulls, previous.findings);
    return {
      findings: [...judgeLabels({ ...seen, pulls }, config.blockers.labels), ...merges.findings],
      endOf: (finding) =>
        finding.kind === "obstacle"
          ? endOfPull(seen.pulls, finding.target.pull?.number, config.pulls)
          : endOfLabel(finding, seen, config),
      unchecked: seen.gaps.issues ?? seen.gaps.pulls ?? merges.unchecked,
      waiting: seen.gaps.feedback ? [] : merges.waiting,
    };
  },
};

function judgeLabels({ issues, pulls }: Overview, labels: string[]): Finding[] {
  const blockedIssues = issues.map(({ number, title, url, label, author, authorAssociation }) => {
    const target: Target = { issue: { number, title }, byStranger: !isTrusted(author, authorAssociation) };
    return { number, url, label, target };
  });
  const blockedPulls = pulls.flatMap((pull) => {
    const label = findLabel(pull, labels);
    return label ? { number: pull.number, url: pull.url, label, target: pullTarget(pull) } : [];
  });
  const byNumber = new Map([...blockedIssues, ...blockedPulls].map((item) => [item.number, item]));
  return [...byNumber.values()].map(({ number, url, label, target }) => ({
    key: `labelled:${number}`,
    kind: "blocker",
    target,
    detail: LABELLED + label,
    url,
    since: null,
    marks: ["labelled"],
  }));
}

function endOfLabel({ target, detail }: Finding, { pulls }: Overview, config: Config): Ending | null {
  const label = detail.slice(LABELLED.length);
  const unlisted = dropped(`blockers.labels no longer has ${label}`);
  const number = (target.pull ?? target.issue)?.number;
  const pull = pulls.find((each) => each.number === number);
  if (pull) return findLabel(pull, [label]) ? endOfPull([pull], number, config.pulls, () => unlisted) : RESOLVED;
  // Issues are listed by label, so nothing was seen of one whose label was not asked for.
  return target.pull || findLabel(config.blockers, [label]) ? RESOLVED : unlisted;
}
