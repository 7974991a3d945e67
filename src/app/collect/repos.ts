import pLimit from "p-limit";
import { fixedStarts } from "../../checks/globs.ts";
import { type Recall, runCheck } from "../../checks/run.ts";
import { CHECKS } from "../../checks/table.ts";
import type { Repo } from "../../checks/types.ts";
import type { Config } from "../../config/schema.ts";
import { type Cache, emptyRepoCache, type RepoCache } from "../../github/cache.ts";
import type { GitHub } from "../../github/client.ts";
import { Graph } from "../../github/graph.ts";
import { firstPullsPage, forgetOldWeight, isHeavy } from "../../github/hints.ts";
import { ownerOf } from "../../github/names.ts";
import { askOverviews, type Overview, type Subject } from "../../github/overview.ts";
import { Reader } from "../../github/reader.ts";
import { isArchivedByRest } from "../../github/repository.ts";
import { ownerVariable } from "../../github/tokens.ts";
import { allEnded, dropped, type Inspection, type Outcome } from "../../ledger/types.ts";
import type { Runtime } from "../runtime.ts";

/** A query takes as long as its repositories together, and costs a point however few they are. */
const QUERIES_WANTED = 25;
const MOST_REPOS_A_QUERY = 10;
const MOST_PULLS_A_QUERY = 100;
/** Few enough that a beat which is stopped has finished some repositories, not begun all. */
const REPOS_AT_ONCE = 100;

export const ARCHIVED = "the repository was archived";

/** GitHub as one beat sees it. */
export interface Visit {
  run: Runtime;
  github: GitHub;
  cache: Cache;
  recall: Recall;
  now: number;
}

type Target = Subject & { cache: RepoCache };

/**
 * Runs every repository check on `repos`, those that have waited longest first. They are the last of `total`.
 * The result is by name in lower case.
 */
export async function checkRepos(
  visit: Visit,
  repos: string[],
  total = repos.length,
): Promise<Map<string, Inspection[]>> {
  const { config, observer } = visit.run;
  const interests = { branches: fixedStarts(config.ci.branches), labels: config.blockers.labels };
  const size = Math.min(Math.ceil(repos.length / QUERIES_WANTED), MOST_REPOS_A_QUERY) || 1;
  const targets = repos.map((name) => targetOf(visit, name));
  const done = new Map<string, Inspection[]>();

  await pLimit(Math.ceil(REPOS_AT_ONCE / size)).map(inBatches(visit, targets, size), (batch) => {
    const overviewOf = askOverviews(visit.github, batch, interests, visit.now);
    const inspections = batch.map(async (target) => {
      done.set(target.name.toLowerCase(), await checkRepo(visit, target, overviewOf(target)));
      observer.progress(`Checked ${total - repos.length + done.size} of ${total} repositories`);
    });
    return Promise.all(inspections);
  });
  return done;
}

function targetOf({ cache: { repos }, now }: Visit, name: string): Target {
  const cache = repos[name.toLowerCase()] ?? emptyRepoCache();
  repos[name.toLowerCase()] = cache;
  forgetOldWeight(cache.hints, now);
  return { name, hints: cache.hints, cache };
}

/** A batch shares one query, and so one token. */
function inBatches({ run }: Visit, targets: Target[], size: number): Target[][] {
  const lastChecked = ({ cache }: Target) => Object.values(cache.checkedAt).reduce((sum, time) => sum + time, 0);
  const pullsIn = (batch: Target[]) => batch.reduce((sum, { hints }) => sum + firstPullsPage(hints), 0);
  const batches: Target[][] = [];
  const unfilled = new Map<string | undefined, Target[]>();
  for (const target of targets.toSorted((one, other) => lastChecked(one) - lastChecked(other))) {
    if (isHeavy(target.hints)) {
      batches.push([target]);
      continue;
    }
    const token = ownerVariable(run.secrets, ownerOf(target.name))?.value;
    let batch = unfilled.get(token);
    if (!batch || batch.length === size || pullsIn([...batch, target]) > MOST_PULLS_A_QUERY) {
      batch = [];
      batches.push(batch);
      unfilled.set(token, batch);
    }
    batch.push(target);
  }
  return batches;
}

async function checkRepo({ run, github, recall, now }: Visit, { name, cache }: Target, overview: Promise<Overview>) {
  const owner = ownerOf(name);
  const rest = new Reader(github, { owner, root: `/repos/${name}` }, cache.replies, now);
  const graph = new Graph(github, owner);
  const repo = { name, config: run.config, now: github.now, overview, rest, graph, notes: cache.notes };
  rest.askAhead();
  // The checks do not wait to hear whether it is archived, which would cost every first beat a round trip.
  const [archived, ...inspections] = await Promise.all([
    isArchived(repo),
    ...checksFor(run.config).map((check) => runCheck(check, repo, { check: check.name, repo: name }, recall)),
  ]);

  const timeOf = ({ check, unchecked: cause }: Inspection) =>
    cause && !cause.hidesOnly ? (cache.checkedAt[check] ?? 0) : now;
  cache.checkedAt = Object.fromEntries(inspections.map((inspection) => [inspection.check, timeOf(inspection)]));
  cache.replies = rest.toKeep();
  // What was remembered may be what went wrong.
  if (inspections.some(({ unchecked }) => unchecked?.key === "unexpected")) Object.assign(cache, emptyRepoCache());
  cache.askedAt = now;
  if (!archived) return inspections;
  const notices = [{ text: `${name} is archived, so nothing in it is watched`, lasting: true, once: true }];
  return forEveryCheck(run.config, name, allEnded(dropped(ARCHIVED))).map((inspection, index) =>
    index === 0 ? { ...inspection, notices } : inspection,
  );
}

/** Where neither API tells, the checks have failed too and say why. */
function isArchived({ overview, rest }: Repo): Promise<boolean> {
  return overview.then(
    (seen) => seen.isArchived,
    () => isArchivedByRest(rest).catch(() => false),
  );
}

function checksFor(config: Config) {
  return CHECKS.filter((check) => check.on === "repository").filter(({ isOn }) => isOn?.(config) ?? true);
}

/** One outcome as that of each check in `repo`. */
export function forEveryCheck(config: Config, repo: string, outcome: Outcome): Inspection[] {
  return checksFor(config).map(({ name }) => ({ check: name, repo, ...outcome }));
}

/** A reader for what belongs to no watched repository. What it learns is kept under `root`. */
export async function readAt<T>(visit: Visit, owner: string, root: string, read: (reader: Reader) => Promise<T>) {
  const { github, cache, now } = visit;
  const reader = new Reader(github, { owner, root }, cache.replies[`${owner} ${root}`] ?? {}, now);
  reader.askAhead();
  try {
    return await read(reader);
  } finally {
    cache.replies[`${owner} ${root}`] = reader.toKeep();
  }
}
