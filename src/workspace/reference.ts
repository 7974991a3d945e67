import { parseRepo } from "../config/repos.ts";
import type { Reference } from "./format.ts";
import { readGitConfig, reposIn } from "./remotes.ts";

const SHORT_FORM = /^(?<repo>[^\s#]+) ?#(?<number>[1-9]\d{0,8})$/;
const NUMBER_ALONE = /^#[1-9]\d{0,8}$/;
const LINK = /^(?<repo>\S+)\/(?:issues|pull)\/(?<number>[1-9]\d{0,8})(?:[/?#]\S*)?$/;

/** `acme/app#23`, or a link to an issue or a pull request; in a `clone`, also `#23`. Else null. */
export function parseReference(text: string, clone?: string): Reference | null {
  if (clone && NUMBER_ALONE.test(text.trim())) {
    const [repo] = reposIn(readGitConfig(clone));
    return repo ? { repo, number: Number(text.trim().slice(1)) } : null;
  }
  const parts = (LINK.exec(text.trim()) ?? SHORT_FORM.exec(text.trim()))?.groups;
  const repo = parseRepo(parts?.repo ?? "");
  return repo ? { repo, number: Number(parts?.number) } : null;
}

export function referenceText({ repo, number }: Reference): string {
  return `${repo}#${number}`;
}
