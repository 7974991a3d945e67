import pLimit from "p-limit";
import { lastUpdate } from "../../github/changes.ts";
import { isOpen, type Ledger } from "../../ledger/ledger.ts";
import type { Report } from "../../ledger/report.ts";
import { explain } from "../../system/errors.ts";
import type { Runtime } from "../runtime.ts";
import { knownRuns, openGitHub } from "./known.ts";
import { AT_ONCE, mostActive } from "./share.ts";
import { loadPulseState, newRepoPulse, type RepoPulse, savePulseState } from "./state.ts";

/** After a whole beat: notes how things stand, so that the pulses which follow can ask what changed. Never throws. */
export async function preparePulses(run: Runtime, { causes }: Ledger, { observation, now }: Report): Promise<void> {
  try {
    const state = loadPulseState(run.home);
    const { github, cache } = openGitHub(run, run.signal);
    // Asking each minute with a refused token would lock the user out.
    const stopped = causes.filter((entry) => isOpen(entry) && entry.scope.check === "ci" && !entry.cause.hidesOnly);
    const barred = new Set(stopped.filter(({ cause }) => cause.needsUser).map(({ scope }) => scope.repo));
    const repos = observation.repos
      .filter((name) => !barred.has(name))
      .map((name): [string, RepoPulse] => {
        const last = state.repos[name] ?? newRepoPulse();
        return [
          name,
          { ...last, isChanged: false, activeAt: Math.max(last.activeAt, knownRuns(cache, name)?.activeAt ?? 0) },
        ];
      });
    const asked = mostActive(repos);
    for (const entry of repos) if (!asked.includes(entry)) entry[1].etag = undefined;
    await pLimit(AT_ONCE).map(asked, async ([name, repo]) => {
      const change = await lastUpdate(github, name, repo.etag).catch(() => ({ etag: undefined, at: null }));
      if (!change) return;
      const at = change.at ?? 0;
      // What came while the beat was looking may have eluded it.
      const isChanged = at > now + (github.now() - run.now());
      Object.assign(repo, { etag: change.etag, activeAt: Math.max(repo.activeAt, at), isChanged });
    });
    savePulseState(run.home, { ...state, patterns: run.config.repos ?? null, repos: Object.fromEntries(repos) });
  } catch (error) {
    run.log(`Pulses will not ask GitHub before the next beat: ${explain(error)}`);
  }
}
