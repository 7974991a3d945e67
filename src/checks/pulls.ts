import type { Config } from "../config/schema.ts";
import { sameName } from "../github/names.ts";
import { type Pull, pullsByRest } from "../github/repository.ts";
import type { Numbered, Target } from "../ledger/types.ts";
import type { Repo } from "./types.ts";

/** Whether an open pull request counts, for every check. */
export function counts(pull: Pull, { drafts, authors, ignoreAuthors, ignoreLabels }: Config["pulls"]): boolean {
  const isAuthor = (login: string) => sameName(login.replace(/^(@|app\/)|\[bot\]$/gi, ""), pull.author ?? "ghost");
  if (pull.draft && !drafts) return false;
  if (authors.length > 0 && !authors.some(isAuthor)) return false;
  return !ignoreAuthors.some(isAuthor) && findLabel(pull, ignoreLabels) === undefined;
}

/** The first of the pull request's labels that is among `wanted`. */
export function findLabel({ labels }: Pull, wanted: string[]): string | undefined {
  return labels.find((label) => wanted.some((other) => sameName(label, other)));
}

/** For checks that can do without GraphQL. */
export function openPulls({ overview, rest }: Repo): Promise<Pull[]> {
  return overview.then(
    ({ pulls, gaps }) => (gaps.pulls ? pullsByRest(rest) : pulls),
    () => pullsByRest(rest),
  );
}

export function pullTarget({ number, title, branch, head }: Pull): Target & { pull: Numbered } {
  return { pull: { number, title }, branch, sha: head.sha };
}

export function person(login: string | null): string {
  return login ?? "a deleted account";
}
