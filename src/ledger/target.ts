import type { Finding, Numbered, Target } from "./types.ts";

/** `#23 Fix login`, `main`, `workspace app-2` */
export function subjectOf({ pull, issue, workspace, branch, name }: Target): string {
  const numbered = pull ?? issue;
  if (numbered) return `#${numbered.number} ${numbered.title}`;
  return workspace ? `workspace ${workspace.name}` : (branch ?? name ?? "");
}

/** The same for all findings of one pull request, and for those of one push that broke several workflows. */
export function itemKey(repo: string | null, { key, kind, target: { pull, branch, run } }: Finding): string {
  const place = pull ? pull.number : run ? [kind, branch, run.sha] : [kind, key];
  return JSON.stringify([repo?.toLowerCase(), place]);
}

/** For an agent: of a stranger's pull request or issue, only the number. */
export function withoutStrangersText<T extends Target>(target: T): T {
  if (!target.byStranger) return target;
  const hidden = (numbered?: Numbered) => numbered && { ...numbered, title: "(from outside the project)" };
  return { ...target, pull: hidden(target.pull), issue: hidden(target.issue), branch: undefined };
}
