import pLimit from "p-limit";
import { lastUpdate } from "../../github/changes.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { explain } from "../../system/errors.ts";
import type { Runtime } from "../runtime.ts";
import { knownRuns, openGitHub, watchedRepos } from "./known.ts";
import { AT_ONCE, mostActive } from "./share.ts";
import { loadPulseState, savePulseState } from "./state.ts";

/** After a whole beat: notes how things stand, so that the pulses which follow can ask what changed. Never throws. */
export async function preparePulses(run: Runtime, ledger: Ledger, now: number): Promise<void> {
  try {
    const state = loadPulseState(run.home);
    const { github, cache } = openGitHub(run, run.signal);
    state.repos = watchedRepos(run, ledger, state.repos);
    const repos = Object.entries(state.repos);
    for (const [name, repo] of repos) {
      Object.assign(repo, {
        isChanged: false,
        activeAt: Math.max(repo.activeAt, knownRuns(cache, name)?.activeAt ?? 0),
      });
    }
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
    savePulseState(run.home, state);
  } catch (error) {
    run.log(`Pulses will ask only about runs until the next beat: ${explain(error)}`);
  }
}
