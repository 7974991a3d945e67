import { KINDS } from "../../ledger/kinds.ts";
import { isOpen, type Ledger } from "../../ledger/ledger.ts";
import { loadMutes } from "../../ledger/mutes.ts";
import { openItems } from "../../ledger/report.ts";
import type { Inspection, Observation } from "../../ledger/types.ts";
import { HOUR, SECOND } from "../../system/duration.ts";
import { anySignal } from "../../system/signals.ts";
import { isWithin } from "../../system/time.ts";
import { collect } from "../collect/collect.ts";
import type { Runtime } from "../runtime.ts";
import { watchedRepos } from "./known.ts";
import { meter } from "./meter.ts";
import { findChanges } from "./questions.ts";
import { type Quota, quotaLeft } from "./share.ts";
import { loadPulseState, REST_AFTER_FAULT, savePulseState } from "./state.ts";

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

/** A pulse's checks: this machine without its commands, and in full the repositories in which something changed. */
export async function checkChanges(base: Runtime, ledger: Ledger, options: Options): Promise<Observation> {
  const { interval, isLocal, dryRun } = options;
  const now = base.now();
  const state = loadPulseState(base.home);
  state.repos = watchedRepos(base, ledger, state.repos);
  state.spent = state.spent.filter(({ at }) => Math.abs(now - at) < HOUR);
  const save = () => dryRun || savePulseState(base.home, state);
  const { comfortably, atMost } = quotaLeft(state.spent, now);
  const { http, spent, signal } = meter(base.http, atMost);
  const run = { ...base, http };
  const stop = anySignal(options.stop, signal, AbortSignal.timeout(Math.max(SHORTEST_LIMIT, interval * 0.75)));

  // A clock that was set back must not lengthen a rest.
  const repos = Object.entries(state.repos).filter(
    ([, { restsUntil: end }]) => end <= now || end > now + REST_AFTER_FAULT,
  );
  const affordable = Math.min(
    comfortably.requests / A_CHECK.requests,
    comfortably.points / A_CHECK.points,
    MOST_CHECKS,
  );
  // What cannot be noted cannot be kept to a budget, and is left to the beats.
  const room = isLocal || repos.length === 0 || !save() ? 0 : Math.max(0, Math.floor(affordable));
  const stalled = aboutToSound(run, ledger);
  for (const [name, repo] of repos) repo.isChanged ||= stalled.includes(name);
  if (room > 0) await findChanges(run, repos, { interval, room, stop });
  const changed = repos.filter(([, { isChanged }]) => isChanged);
  const checked = changed.sort(([, one], [, other]) => one.activeAt - other.activeAt).slice(0, room);
  // So that a change is not forgotten if this pulse is killed.
  if (checked.length > 0) save();

  const config = { ...run.config, repos: checked.map(([name]) => name), commands: [] };
  const seen = await collect({ ...run, config }, ledger, { repos: [], dryRun, stop, isPulse: true });
  for (const [name, repo] of checked) {
    const mustRetry = seen.inspections.some((each) => each.repo === name && mayPass(each));
    Object.assign(repo, { isChanged: mustRetry, activeAt: now, restsUntil: mustRetry ? now + REST_AFTER_FAULT : 0 });
  }
  if (spent.requests + spent.points > 0) state.spent.push({ at: now, ...spent });
  if (room > 0) save();
  // A fault that may pass, on a look that found nothing, is left to the beat.
  const inspections = seen.inspections.filter((each) => !each.repo || !mayPass(each) || each.findings.length > 0);
  return { ...seen, repos: Object.keys(state.repos), inspections };
}

/** Resolving a thread or a conflict changes nothing that a pulse asks about, so it looks again before it rings. */
function aboutToSound({ home, config, now }: Runtime, ledger: Ledger): (string | null)[] {
  if (!isWithin(config.activeHours, now(), config.timezone) || !ledger.findings.some(isOpen)) return [];
  const items = openItems(ledger, loadMutes(home.mutes).mutes, config.pulls.grace, now());
  const stalled = items.filter(({ reason, finding }) => reason === "new" && KINDS[finding.kind].sounds === "stalled");
  return stalled.map(({ scope }) => scope.repo);
}

function mayPass({ unchecked }: Inspection): boolean {
  return unchecked !== null && !unchecked.needsUser && !unchecked.isSilent;
}
