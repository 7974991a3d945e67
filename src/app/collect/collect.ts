import { recallFrom, runCheck } from "../../checks/run.ts";
import { CHECKS } from "../../checks/table.ts";
import type { Machine } from "../../checks/types.ts";
import { type Cache, loadCache, saveCache } from "../../github/cache.ts";
import { GitHub } from "../../github/client.ts";
import { githubApiUrl, webHost } from "../../github/host.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Inspection, Notice, Observation } from "../../ledger/types.ts";
import { DAY } from "../../system/duration.ts";
import { anySignal } from "../../system/signals.ts";
import { localTime, type Zone } from "../../system/time.ts";
import type { Runtime } from "../runtime.ts";
import { explainFailures } from "../show/explain.ts";
import { choosePatterns, without } from "./patterns.ts";
import { checkRepos, readAt, type Visit } from "./repos.ts";
import { expand, selectRepos } from "./selection.ts";

const WARN_OF_EXPIRY_WITHIN = 7 * DAY;
const FORGET_AFTER = 30 * DAY;

interface CollectOptions {
  /** As typed on the command line. */
  repos: string[];
  dryRun: boolean;
  /** The config names only the repositories that have changed. */
  isPulse?: boolean;
  /** Fires when gathering must end. What was not reached by then is unchecked. */
  stop: AbortSignal;
}

/** Runs every check, and gives one inspection for each watched scope. Throws only for bad usage. */
export async function collect(run: Runtime, ledger: Ledger, options: CollectOptions): Promise<Observation> {
  const { repos, dryRun, isPulse, stop } = options;
  const patterns = await choosePatterns(run, repos);
  const apiUrl = githubApiUrl(run.secrets);
  const cache = loadCache(run.home, apiUrl);
  const finished = new AbortController();
  const github = new GitHub(run, anySignal(stop, finished.signal), cache.tokens);
  const visit = { run, cache, github, recall: recallFrom(ledger), now: run.now() };

  const [observation, machine] = await Promise.all([
    checkGitHub(visit, ledger, patterns).then((seen) =>
      explainFailures(visit, isPulse ? { ...seen, coverage: "pulse" } : seen, dryRun),
    ),
    checkMachine(visit, options),
  ]);
  // Ends requests that were sent ahead and not needed after all.
  finished.abort();
  run.observer.progress(null);
  if (!dryRun && github.tokens.size > 0) saveCache(run.home, apiUrl, worthRemembering(visit), run.secrets.redact);
  return {
    ...observation,
    inspections: [...observation.inspections, ...machine],
    notices: [...observation.notices, ...expiringTokens(github, run.config.timezone)],
  };
}

/** The repositories that globs matched last time do not wait for the new listing. */
async function checkGitHub(visit: Visit, ledger: Ledger, patterns: string[]): Promise<Observation> {
  const expected = expand(visit, patterns);
  const [selection, early] = await Promise.all([selectRepos(visit, ledger, patterns), checkRepos(visit, expected)]);
  const added = without(selection.repos, expected);
  const late = await checkRepos(visit, added, selection.repos.length);
  const inspections = selection.repos.flatMap(
    (name) => early.get(name.toLowerCase()) ?? late.get(name.toLowerCase()) ?? [],
  );
  return { ...selection, inspections: [...selection.inspections, ...inspections] };
}

function checkMachine(visit: Visit, { dryRun, isPulse, stop }: CollectOptions): Promise<Inspection[]> {
  const { run, recall, now } = visit;
  const github: Machine["github"] = {
    host: webHost(visit.github.apiUrl),
    readAt: (...where) => readAt(visit, ...where),
  };
  const machine = { config: run.config, home: run.home, secrets: run.secrets, now, stop, dryRun, isPulse, github };
  const inspections = CHECKS.filter((check) => check.on === "machine").flatMap((check) =>
    (check.parts?.(machine) ?? [undefined]).map((part) =>
      runCheck(check, { ...machine, part }, { check: check.name, repo: null, part }, recall),
    ),
  );
  return Promise.all(inspections);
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
function worthRemembering({ cache, github, now }: Visit): Cache {
  const isRecent = ({ askedAt }: { askedAt: number }) => Math.abs(now - askedAt) < FORGET_AFTER;
  const accepted = [...github.tokens.values()].filter((token) => token.accepted);
  return {
    tokens: Object.fromEntries(accepted.map(({ fingerprint, expiresAt }) => [fingerprint, expiresAt])),
    replies: only(cache.replies, (replies) => Object.values(replies).some(isRecent)),
    repos: only(cache.repos, isRecent),
  };
}

function only<T>(table: Record<string, T>, isWanted: (value: T) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(table).filter(([, value]) => isWanted(value)));
}
