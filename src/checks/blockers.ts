import type { Config } from "../config/schema.ts";
import type { Overview } from "../github/overview.ts";
import { isTrusted } from "../github/people.ts";
import { type Finding, RESOLVED } from "../ledger/types.ts";
import { counts, findLabel, pullTarget } from "./pulls.ts";
import type { RepoCheck } from "./types.ts";

/** Blockers on GitHub. Those of this machine's workspaces come from the board, in board.ts. */
export const blockers: RepoCheck = {
  name: "blockers",
  on: "repository",
  isOn: (config) => config.blockers.labels.length > 0,
  async run({ overview, config }) {
    const seen = await overview;
    return {
      findings: judgeLabels(seen, config),
      endOf: () => RESOLVED,
      unchecked: seen.gaps.issues ?? seen.gaps.pulls,
    };
  },
};

function judgeLabels({ issues, pulls }: Overview, config: Config): Finding[] {
  const blockedPulls = pulls.flatMap((pull) => {
    const label = findLabel(pull, config.blockers.labels);
    return label && counts(pull, config.pulls) ? { ...pull, label, target: pullTarget(pull) } : [];
  });
  const blockedIssues = issues.map((issue) => {
    const { number, title, author, authorAssociation } = issue;
    return { ...issue, target: { issue: { number, title }, byStranger: !isTrusted(author, authorAssociation) } };
  });
  const byNumber = new Map([...blockedIssues, ...blockedPulls].map((item) => [item.number, item]));
  return [...byNumber.values()].map((item) => ({
    key: `labelled:${item.number}`,
    kind: "blocker",
    target: item.target,
    detail: `labelled ${item.label}`,
    url: item.url,
    since: null,
    marks: ["labelled"],
  }));
}
