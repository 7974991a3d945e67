import { lstatSync } from "node:fs";
import { MACHINE_CHECKS } from "../../checks/table.ts";
import { type Cache, loadCache, saveCache } from "../../github/cache.ts";
import { GitHub } from "../../github/client.ts";
import { githubApiUrl } from "../../github/host.ts";
import type { Inspection, Notice, Observation } from "../../ledger/types.ts";
import { DAY } from "../../system/duration.ts";
import { ifPresent } from "../../system/files.ts";
import { anySignal } from "../../system/signals.ts";
import { localTime, type Zone } from "../../system/time.ts";
import type { Connected } from "../runtime.ts";
import { gather, type Visit } from "./repos.ts";
import { choosePatterns, expand, globsIn, selectRepos } from "./selection.ts";

const WARN_OF_EXPIRY_WITHIN = 7 * DAY;
const FORGET_AFTER = 30 * DAY;

interface InspectOptions {
  /** As typed on the command line. */
  repos: string[];
  dryRun: boolean;
  /** Fires when gathering must end. What was not reached by then is unchecked. */
  stop: AbortSignal;
}

/** Runs every check, and gives one inspection for each watched scope. Throws only for bad usage. */
export async function inspect(run: Connected, { repos, dryRun, stop }: InspectOptions): Promise<Observation> {
  const patterns = await choosePatterns(run, repos);
  const apiUrl = githubApiUrl(run.secrets);
  const cache = loadCache(run.home, apiUrl);
  const finished = new AbortController();
  const github = new GitHub(run, anySignal(stop, finished.signal), cache.tokens);
  const visit = { run, cache, github, now: run.now() };

  const [observation, board, ...machine] = await Promise.all([
    inspectGitHub(visit, patterns),
    inspectWorkspaces(visit, dryRun),
    ...MACHINE_CHECKS.map((check) => check({ ...run, stop })),
  ]);
  // Ends requests that were sent ahead and not needed after all.
  finished.abort();
  run.terminal.progress(null);
  if (!dryRun && github.tokens.size > 0) saveCache(run.home, apiUrl, worthRemembering(visit), run.secrets.redact);
  return {
    ...observation,
    inspections: [...observation.inspections, board, ...machine.flat()],
    notices: [...observation.notices, ...expiringTokens(github, run.config.timezone)],
  };
}

/** The repositories that globs matched last time do not wait for the new listing. */
async function inspectGitHub(visit: Visit, patterns: string[]): Promise<Observation> {
  const expected = expand(visit, patterns);
  const [selection, early] = await Promise.all([selectRepos(visit, patterns), gather(visit, expected)]);
  const added = selection.repos.filter((name) => !early.has(name));
  const late = await gather(visit, added, selection.repos.length);
  const inspections = selection.repos.flatMap((name) => early.get(name) ?? late.get(name) ?? []);
  return { ...selection, inspections: [...selection.inspections, ...inspections] };
}

async function inspectWorkspaces(visit: Visit, dryRun: boolean): Promise<Inspection> {
  if (isAbsent(visit.run.home.board)) return { check: "blockers", repo: null, findings: [], cause: null };
  const { inspectBoard } = await import("../../checks/board.ts");
  return inspectBoard(visit, dryRun);
}

/** A board that is there but cannot be reached is not an empty one. */
function isAbsent(path: string): boolean {
  try {
    return ifPresent(() => lstatSync(path)) === null;
  } catch {
    return false;
  }
}

/** A date and not a countdown, which would be a new notice every hour. */
function expiringTokens(github: GitHub, zone: Zone): Notice[] {
  const now = github.now();
  return [...github.tokens.values()].flatMap(({ source, expiresAt }) => {
    if (expiresAt === null || expiresAt - now > WARN_OF_EXPIRY_WITHIN) return [];
    return { text: `Replace ${source}: it expires on ${localTime(expiresAt, zone).date}`, lasting: true };
  });
}

/** The cache without what no beat has asked about for a month. */
function worthRemembering({ cache, github, run, now }: Visit): Cache {
  const isRecent = ({ askedAt }: { askedAt: number }) => Math.abs(now - askedAt) < FORGET_AFTER;
  const used = [...github.tokens.values()];
  const globs = globsIn(run.config.repos ?? []);
  return {
    tokens: used.filter(({ accepted }) => accepted).map(({ fingerprint }) => fingerprint),
    globs: only(cache.globs, (_, glob) => globs.includes(glob)),
    replies: only(cache.replies, (replies) => Object.values(replies).some(isRecent)),
    repos: only(cache.repos, isRecent),
  };
}

function only<T>(table: Record<string, T>, isWanted: (value: T, key: string) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(table).filter(([key, value]) => isWanted(value, key)));
}
