import type { Config } from "../config/schema.ts";
import { sameName } from "../github/names.ts";
import { plainLogin } from "../github/people.ts";
import { type Pull, pullsByRest } from "../github/repository.ts";
import { dropped, type Ending, type Numbered, RESOLVED, type Target } from "../ledger/types.ts";
import type { Repo } from "./types.ts";

type Rules = Config["pulls"];

/** Whether an open pull request counts, for every check. */
export function counts(pull: Pull, rules: Rules): boolean {
  return whyLeftOut(pull, rules) === null;
}

/** The setting that leaves an open pull request out, as a reason for `dropped`. Null if it counts. */
export function whyLeftOut(pull: Pull, { drafts, authors, ignoreAuthors, ignoreLabels }: Rules): string | null {
  const isAuthor = (login: string) =>
    isMe(login) ? pull.isOwn : sameName(plainLogin(login), plainLogin(pull.author ?? "ghost"));
  if (pull.draft && !drafts) return "it is a draft, and pulls.drafts is off";
  if (authors.length > 0 && !authors.some(isAuthor)) return "pulls.authors leaves its author out";
  if (ignoreAuthors.some(isAuthor)) return "pulls.ignoreAuthors leaves its author out";
  return findLabel(pull, ignoreLabels) === undefined ? null : "it has a label in pulls.ignoreLabels";
}

export function isMe(login: string): boolean {
  return sameName(login, "@me");
}

/**
 * The end of a finding that a check no longer gives for pull request `number`. `open` must be all the open ones.
 * `ifItCounts` decides for one that is still open and watched.
 */
export function endOfPull<Open extends Pull>(
  open: Open[],
  number: number | undefined,
  rules: Rules,
  ifItCounts: (pull: Open) => Ending | null = () => RESOLVED,
): Ending | null {
  const pull = open.find((each) => each.number === number);
  if (!pull) return RESOLVED;
  const reason = whyLeftOut(pull, rules);
  return reason ? dropped(reason) : ifItCounts(pull);
}

/** The first of the labels that is among `wanted`. */
export function findLabel({ labels }: { labels: string[] }, wanted: string[]): string | undefined {
  return labels.find((label) => wanted.some((other) => sameName(label, other)));
}

/** For checks that can do without GraphQL. */
export function openPulls({ overview, rest, graph }: Repo): Promise<Pull[]> {
  const byRest = () => pullsByRest(rest, () => graph.viewer());
  return overview.then(({ pulls, gaps }) => (gaps.pulls ? byRest() : pulls), byRest);
}

export function pullTarget(pull: Pull): Target & { pull: Numbered } {
  const { number, title, branch, fork, head, pushedAt, isOwn, byStranger } = pull;
  return { pull: { number, title }, branch, fork: fork ?? undefined, sha: head.sha, pushedAt, isOwn, byStranger };
}

export function person(login: string | null): string {
  return login === null ? "a deleted account" : plainLogin(login);
}
