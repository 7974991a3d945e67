import type { Finding, Target } from "./types.ts";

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
