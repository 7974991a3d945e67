import type { Config } from "../config/schema.ts";
import type { Overview } from "../github/overview.ts";
import type { Finding } from "../ledger/types.ts";
import { counts, findLabel, heading } from "./pulls.ts";
import type { RepoCheck } from "./types.ts";

/** Blockers on GitHub. Those of this machine's workspaces come from the board, in flows/inspect/blocked.ts. */
export const blockers: RepoCheck = {
  name: "blockers",
  isOn: (config) => config.blockers.labels.length > 0,
  async inspect({ overview, config }) {
    const seen = await overview;
    return { findings: judgeLabels(seen, config), cause: seen.gaps.issues ?? seen.gaps.pulls };
  },
};

function judgeLabels({ issues, pulls }: Overview, config: Config): Finding[] {
  const blockedPulls = pulls.flatMap((pull) => {
    const label = findLabel(pull, config.blockers.labels);
    return label && counts(pull, config.pulls) ? { ...pull, label } : [];
  });
  const byNumber = new Map([...issues, ...blockedPulls].map((item) => [item.number, item]));
  return [...byNumber.values()].map((item) => ({
    key: `labelled:${item.number}`,
    kind: "blocker",
    subject: heading(item),
    detail: `labelled ${item.label}`,
    url: item.url,
    since: null,
    marks: ["labelled"],
  }));
}
