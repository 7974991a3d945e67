import pLimit from "p-limit";
import { hasChanged, lastUpdate } from "../../github/changes.ts";
import { causeOf } from "../../github/faults.ts";
import { isOpen, type Ledger } from "../../ledger/ledger.ts";
import { loadMutes } from "../../ledger/mutes.ts";
import { withReasons } from "../../ledger/report.ts";
import type { Inspection, Observation } from "../../ledger/types.ts";
import { HOUR, MINUTE, SECOND } from "../../system/duration.ts";
import { anySignal } from "../../system/signals.ts";
import { isWithin } from "../../system/time.ts";
import { collect } from "../collect/collect.ts";
import type { Runtime } from "../runtime.ts";
import { knownRuns, openGitHub } from "./known.ts";
import { meter } from "./meter.ts";
import { AT_ONCE, chooseQuestions, type Quota, quotaLeft } from "./share.ts";
import { loadPulseState, type RepoPulse, savePulseState } from "./state.ts";

const REST_AFTER_FAULT = 5 * MINUTE;
const SHORTEST_LIMIT = 30 * SECOND;
/** What a changed repository usually costs, from the question to the failing job. */
const A_CHECK: Quota = { requests: 4, points: 2 };
const MOST_CHECKS = 8;

interface Options {
  interval: number;
  isLocal: boolean;
  dryRun: boolean;
  stop: AbortSignal;
}

type Repos = [string, RepoPulse][];

/** A pulse's checks: this machine without its commands, and in full the repositories in which something changed. */
export async function checkChanges(base: Runtime, ledger: Ledger, options: Options): Promise<Observation> {
  const { interval, isLocal, dryRun } = options;
  const now = base.now();
  const state = loadPulseState(base.home);
  state.spent = state.spent.filter(({ at }) => Math.abs(now - at) < HOUR);
  const { comfortably, atMost } = quotaLeft(state.spent, now);
  const { http, spent, signal } = meter(base.http, atMost);
  const run = { ...base, http };
  const stop = anySignal(options.stop, signal, AbortSignal.timeout(Math.max(SHORTEST_LIMIT, interval * 0.75)));

  const affordable = Math.min(comfortably.requests / A_CHECK.requests, comfortably.points / A_CHECK.points);
  const room = isLocal ? 0 : Math.max(0, Math.min(Math.floor(affordable), MOST_CHECKS));
  const repos = Object.entries(state.repos).filter(([, { restsUntil }]) => !isAhead(restsUntil, now));
  for (const name of aboutToSound(run, ledger)) if (state.repos[name]) state.repos[name].isChanged = true;
  if (room > 0 && repos.length > 0) await findChanges(run, repos, { interval, room, stop });
  const changed = repos
    .filter(([, { isChanged }]) => isChanged)
    .sort(([, one], [, other]) => one.activeAt - other.activeAt);
  const checked = changed.slice(0, room);
  // Saved now too, so that a change is not forgotten if this pulse is killed.
  if (!dryRun && checked.length > 0) savePulseState(run.home, state);

  const config = { ...run.config, repos: checked.map(([name]) => name), commands: [] };
  const seen = await collect({ ...run, config }, ledger, { repos: [], dryRun, stop, isPulse: true });
  for (const [name, repo] of checked) {
    const causes = seen.inspections.flatMap(
      (each) => (each.repo === name && !each.unchecked?.isSilent && each.unchecked) || [],
    );
    const isPassing = causes.some(({ needsUser }) => !needsUser);
    const rest = causes.some(({ key }) => key === "token-refused")
      ? run.config.every
      : isPassing
        ? REST_AFTER_FAULT
        : 0;
    Object.assign(repo, { isChanged: isPassing, activeAt: now, restsUntil: now + rest });
  }
  if (spent.requests + spent.points > 0) state.spent.push({ at: now, ...spent });
  if (!dryRun && !isLocal) savePulseState(run.home, state);
  return { ...seen, repos: Object.keys(state.repos), inspections: seen.inspections.filter(isWorthEntering) };
}

/** Marks the repositories that GitHub shows changed. Each yes costs quota, so it stops at as many as can be checked. */
async function findChanges(
  run: Runtime,
  repos: Repos,
  { interval, room, stop }: { interval: number; room: number; stop: AbortSignal },
) {
  const now = run.now();
  const { github, cache } = openGitHub(run, stop);
  const byName = new Map(repos);
  const unchanged = repos.filter(([, { isChanged }]) => !isChanged);
  let found = repos.length - unchanged.length;
  await pLimit(AT_ONCE).map(chooseQuestions(unchanged, interval, now), async ({ repo: name, about }) => {
    const repo = byName.get(name) as RepoPulse;
    if (found >= room) return;
    repo.askedAt[about] = now;
    try {
      const runs = about === "runs" ? knownRuns(cache, name) : null;
      const update = about === "issues" ? await lastUpdate(github, name, repo.etag) : null;
      if (update) repo.etag = update.etag;
      if (!update && !(about === "runs" && (!runs || (await hasChanged(github, name, runs.path, runs.etag))))) return;
    } catch (error) {
      // What the user must mend is found again by the check, which tells it.
      if (!causeOf(error).needsUser) repo.restsUntil = now + REST_AFTER_FAULT;
      if (!causeOf(error).needsUser) return;
      if (about === "issues") repo.etag = undefined;
    }
    found += Number(!repo.isChanged);
    repo.isChanged = true;
  });
}

/** Resolving a thread or a conflict changes nothing that a pulse asks about, so it looks again before it rings. */
function aboutToSound({ home, config, now }: Runtime, { findings }: Ledger): string[] {
  if (!isWithin(config.activeHours, now(), config.timezone)) return [];
  const timing = { now: now(), grace: config.pulls.grace, reminderDue: false };
  const items = withReasons(findings.filter(isOpen), loadMutes(home.mutes).mutes, timing);
  return items.flatMap(({ reason, scope }) => (reason === "new" && scope.repo) || []);
}

/** A clock that was set back must not lengthen a rest. */
function isAhead(instant: number, now: number): boolean {
  return instant > now && instant - now <= 24 * HOUR;
}

/** A fault that may pass, on a look that found nothing, is left to the beat. */
function isWorthEntering({ repo, unchecked, findings }: Inspection): boolean {
  return repo === null || !unchecked || unchecked.needsUser || Boolean(unchecked.isSilent) || findings.length > 0;
}
