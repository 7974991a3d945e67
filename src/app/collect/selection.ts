import { matcher } from "../../checks/globs.ts";
import { isGlob, parseRepoPattern, REPO_EXAMPLE } from "../../config/repos.ts";
import { MAX_REPOS } from "../../config/schema.ts";
import type { Cache } from "../../github/cache.ts";
import { causeOf } from "../../github/faults.ts";
import { ownerOf, sameName } from "../../github/names.ts";
import { reposOf } from "../../github/owners.ts";
import { cloneRepo } from "../../github/remote.ts";
import type { Cause, Inspection, Notice, Observation } from "../../ledger/types.ts";
import { UserError } from "../../system/errors.ts";
import { oneLine, shorten, someOf } from "../../system/text.ts";
import type { Runtime } from "../runtime.ts";
import { readAt, type Visit } from "./repos.ts";

const NO_MATCH: Cause = {
  key: "no-match",
  reason: "No repository matches",
  mend: "Check the glob and the token's access; globs skip archived repositories and forks.",
  needsUser: true,
};

const TOO_MANY: Cause = {
  key: "too-many-repos",
  reason: `Only the first ${MAX_REPOS} repositories are checked, which is the limit`,
  mend: 'Narrow the glob, or leave some out with "!".',
  needsUser: true,
};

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

/** The repositories that `patterns` stand for, by what their globs last matched. */
export function expand({ cache, run }: Visit, patterns: string[]): string[] {
  // In the configured spelling, so that a finding is the same one however its repository was typed.
  const spellings = byLowerCase(allMatches(cache, run.config.repos ?? []));
  const chosen = [...byLowerCase(allMatches(cache, patterns))];
  return chosen.slice(0, MAX_REPOS).map(([key, name]) => spellings.get(key) ?? name);
}

/** Lists the globs afresh. The inspections are the globs' own. */
export async function selectRepos(visit: Visit, patterns: string[]): Promise<Observation> {
  const { cache } = visit;
  const before = expand(visit, patterns);
  const faults = await listGlobs(visit, globsIn(patterns));
  const chosen = byLowerCase(allMatches(cache, patterns));
  const limit = chosen.size > MAX_REPOS ? TOO_MANY : null;
  const inspections = globsIn(patterns).map((glob): Inspection => {
    const cause = faults.get(glob) ?? (matchesOf(cache, glob, patterns).length === 0 ? NO_MATCH : limit);
    return { check: "ci", repo: glob, findings: [], unchecked: cause, endOf: () => null };
  });
  const whole = faults.size > 0 || limit ? "unsure" : "all";
  return {
    repos: expand(visit, patterns),
    inspections,
    coverage: leavesOut(visit, patterns, chosen) ? "some" : whole,
    notices: noticeDropped(before.filter((name) => !chosen.has(name.toLowerCase()))),
  };
}

/** Stores what each glob matches. One that cannot be listed keeps its last matches, and gets a cause. */
async function listGlobs(visit: Visit, globs: string[]): Promise<Map<string, Cause>> {
  const faults = new Map<string, Cause>();
  const listOwner = async (owner: string) => {
    const own = globs.filter((glob) => sameName(ownerOf(glob), owner));
    try {
      const repos = await readAt(visit, owner, "", (reader) => reposOf(reader, owner));
      for (const glob of own) visit.cache.globs[glob] = repos.filter(matching(glob, []));
    } catch (error) {
      for (const glob of own) faults.set(glob, causeOf(error));
    }
  };
  await Promise.all([...byLowerCase(globs.map(ownerOf)).keys()].map(listOwner));
  return faults;
}

/** Whether arguments leave out a configured repository, or might. */
function leavesOut({ cache, run }: Visit, patterns: string[], chosen: Map<string, string>): boolean {
  const configured = run.config.repos ?? [];
  if (patterns === configured) return false;
  const isUnlisted = (glob: string) => !cache.globs[glob];
  const isLeftOut = (name: string) => !chosen.has(name.toLowerCase());
  return globsIn(configured).some(isUnlisted) || allMatches(cache, configured).some(isLeftOut);
}

function noticeDropped(dropped: string[]): Notice[] {
  if (dropped.length === 0) return [];
  const why = "archived, renamed, deleted or hidden from the token";
  return [{ text: `No longer watched: ${someOf(dropped, 5)} (${why})`, lasting: false }];
}

function allMatches(cache: Cache, patterns: string[]): string[] {
  const named = patterns.filter((pattern) => !isExclusion(pattern) && !isGlob(pattern));
  return [...named, ...globsIn(patterns).flatMap((glob) => matchesOf(cache, glob, patterns))];
}

function matchesOf(cache: Cache, glob: string, patterns: string[]): string[] {
  return cache.globs[glob]?.filter(matching(glob, patterns)) ?? [];
}

/** Exclusions apply to globs alone: a repository that is named is always checked. */
function matching(glob: string, patterns: string[]): (name: string) => boolean {
  return matcher([glob, ...patterns.filter(isExclusion)], { anyCase: true });
}

export function globsIn(patterns: string[]): string[] {
  return [...byLowerCase(patterns.filter((pattern) => !isExclusion(pattern) && isGlob(pattern))).values()];
}

function isExclusion(pattern: string): boolean {
  return pattern.startsWith("!");
}

/** Each name once, in its first spelling. */
function byLowerCase(names: string[]): Map<string, string> {
  const unique = new Map<string, string>();
  for (const name of names) if (!unique.has(name.toLowerCase())) unique.set(name.toLowerCase(), name);
  return unique;
}
