import { matcher } from "../checks/globs.ts";
import { isGlob, parseRepoPattern, REPO_EXAMPLE } from "../config/repos.ts";
import { MAX_REPOS } from "../config/schema.ts";
import type { Cause, Inspection, Notice, Observation } from "../findings/types.ts";
import { causeOf } from "../github/faults.ts";
import { ownerOf } from "../github/names.ts";
import { reposOf } from "../github/owners.ts";
import { cloneRepo } from "../github/remote.ts";
import { UserError } from "../system/errors.ts";
import { oneLine, shorten, someOf } from "../system/text.ts";
import type { Connected } from "./connect.ts";
import { readAt, type Visit } from "./gather.ts";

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

interface Expansion {
  glob: string;
  repos: string[];
  dropped: string[];
  /** Why the owner's repositories could not be listed. */
  fault: Cause | null;
}

/** The arguments, else the config's repositories, else the current clone's. */
export async function choosePatterns({ config, cwd, secrets }: Connected, typed: string[]): Promise<string[]> {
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

/** Turns patterns into repositories. The inspections are those of the globs. */
export async function selectRepos(visit: Visit, patterns: string[]): Promise<Observation> {
  const { cache, run } = visit;
  const configured = run.config.repos ?? [];
  const lastListed = globsIn(configured).map((glob) => cache.globs[glob]?.filter(matching(glob, configured)));
  const watched = [...namesIn(configured), ...lastListed.flatMap((repos) => repos ?? [])];
  const expansions = await expandGlobs(visit, patterns);

  // The configured spelling, so that a finding is the same one however its repository was typed.
  const spellings = byLowerCase([...watched, ...namesIn(patterns), ...expansions.flatMap(({ repos }) => repos)]);
  const chosen = byLowerCase([...namesIn(patterns), ...expansions.flatMap(({ repos }) => repos)]);
  const repos = [...chosen].slice(0, MAX_REPOS).map(([key, name]) => spellings.get(key) ?? name);
  const isWhole =
    patterns === run.config.repos ||
    (!lastListed.includes(undefined) && watched.every((name) => chosen.has(name.toLowerCase())));
  const isSure = chosen.size <= MAX_REPOS && expansions.every(({ fault }) => !fault);
  const dropped = expansions.map((each) => ({
    ...each,
    dropped: each.dropped.filter((name) => !chosen.has(name.toLowerCase())),
  }));
  return {
    repos,
    inspections: expansions.map((expansion) => inspectGlob(expansion, chosen.size)),
    coverage: isWhole ? (isSure ? "all" : "unsure") : "some",
    notices: dropped.flatMap(noticeDropped),
  };
}

function expandGlobs(visit: Visit, patterns: string[]): Promise<Expansion[]> {
  const { globs } = visit.cache;
  const listings = new Map<string, Promise<string[]>>();
  const expansions = globsIn(patterns).map(async (glob) => {
    const owner = ownerOf(glob).toLowerCase();
    const listing = listings.get(owner) ?? readAt(visit, owner, "", (reader) => reposOf(reader, owner));
    listings.set(owner, listing);
    const isWanted = matching(glob, patterns);
    const before = globs[glob]?.filter(isWanted) ?? [];
    try {
      const matches = (await listing).filter(matching(glob, []));
      globs[glob] = matches;
      const now = byLowerCase(matches);
      const dropped = before.filter((name) => !now.has(name.toLowerCase()));
      return { glob, repos: matches.filter(isWanted), dropped, fault: null };
    } catch (error) {
      return { glob, repos: before, dropped: [], fault: causeOf(error) };
    }
  });
  return Promise.all(expansions);
}

function inspectGlob({ glob, repos, fault }: Expansion, total: number): Inspection {
  const limit = total > MAX_REPOS ? TOO_MANY : null;
  return { check: "ci", repo: glob, findings: [], cause: fault ?? (repos.length === 0 ? NO_MATCH : limit) };
}

function noticeDropped({ glob, dropped }: Expansion): Notice[] {
  if (dropped.length === 0) return [];
  const why = "archived, renamed, deleted or hidden from the token";
  return [{ text: `No longer in ${glob}: ${someOf(dropped, 5)} (${why})`, lasting: false }];
}

/** Exclusions apply to globs alone: a repository that is named is always checked. */
function matching(glob: string, patterns: string[]): (name: string) => boolean {
  return matcher([glob, ...patterns.filter(isExclusion)], { anyCase: true });
}

export function globsIn(patterns: string[]): string[] {
  return [...byLowerCase(patterns.filter((pattern) => !isExclusion(pattern) && isGlob(pattern))).values()];
}

function namesIn(patterns: string[]): string[] {
  return patterns.filter((pattern) => !isExclusion(pattern) && !isGlob(pattern));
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
