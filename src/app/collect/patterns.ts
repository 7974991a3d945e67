import { matcher } from "../../checks/globs.ts";
import { isGlob, parseRepoPattern, REPO_EXAMPLE } from "../../config/repos.ts";
import { MAX_REPOS } from "../../config/schema.ts";
import { cloneRepo } from "../../github/remote.ts";
import { UserError } from "../../system/errors.ts";
import { oneLine, shorten } from "../../system/text.ts";
import type { Runtime } from "../runtime.ts";

/** The arguments, else the config's repositories, else the current clone's. */
export async function choosePatterns({ config, cwd, secrets }: Runtime, typed: string[]): Promise<string[]> {
  if (typed.length > 0) return parseArguments(typed);
  if (config.repos) return config.repos;
  const repo = await cloneRepo(cwd, secrets);
  if (repo) return [repo];
  throw new UserError("There is no config, and this folder is not a clone of a GitHub repository.", {
    mend: "Run heartbeat init, or name a repository: heartbeat check owner/name.",
  });
}

function parseArguments(typed: string[]): string[] {
  if (typed.length > MAX_REPOS) throw new UserError(`That is more than the limit of ${MAX_REPOS} repositories.`);
  const patterns = typed.map((text) => {
    const pattern = parseRepoPattern(text);
    if (pattern) return pattern;
    throw new UserError(`"${shorten(oneLine(text), 100)}" is not a repository.`, { mend: REPO_EXAMPLE });
  });
  if (!patterns.every(isExclusion)) return patterns;
  throw new UserError("The arguments only leave repositories out.", { mend: 'Add a glob such as "acme/*".' });
}

/** Exclusions apply to globs alone: a repository that is named is always checked. */
export function matching(glob: string, patterns: string[] = []): (name: string) => boolean {
  return matcher([glob, ...patterns.filter(isExclusion)], { anyCase: true });
}

export function globsIn(patterns: string[]): string[] {
  return unique(patterns.filter((pattern) => !isExclusion(pattern) && isGlob(pattern)));
}

export function namesIn(patterns: string[]): string[] {
  return patterns.filter((pattern) => !isExclusion(pattern) && !isGlob(pattern));
}

export function isExclusion(pattern: string): boolean {
  return pattern.startsWith("!");
}

/** Each name once, in its first spelling. */
export function unique(names: string[]): string[] {
  const spellings = new Map<string, string>();
  for (const name of names) if (!spellings.has(name.toLowerCase())) spellings.set(name.toLowerCase(), name);
  return [...spellings.values()];
}

/** Whether a name is among `names`, in any letter case. */
export function among(names: string[]): (name: string) => boolean {
  const known = new Set(names.map((name) => name.toLowerCase()));
  return (name) => known.has(name.toLowerCase());
}

export function without(names: string[], others: string[]): string[] {
  const isOther = among(others);
  return names.filter((name) => !isOther(name));
}
