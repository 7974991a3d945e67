import type { Home } from "../config/home.ts";
import type { Config } from "../config/schema.ts";
import type { Secrets } from "../config/secrets.ts";
import { errorMessage } from "../system/errors.ts";
import { connectedPrograms, runnerOf } from "./connections.ts";
import { PROGRAMS } from "./programs.ts";
import { isAlive, loadSessions } from "./sessions.ts";

interface Setup {
  home: Home;
  config: Config;
  secrets: Secrets;
  signal?: AbortSignal;
  log?(line: string): void;
}

/**
 * Wakes the latest agent in each of these workspaces, if it is idle and has no hook that waits for its inbox.
 * Never throws: what it fails to announce stays in the inbox, and the person is rung if nothing moves.
 */
export async function wakeAgents({ home, config, secrets, signal, log }: Setup, workspaceIds: string[]): Promise<void> {
  if (!config.agents.wake) return;
  for (const program of connectedPrograms(home)) {
    for (const id of new Set(workspaceIds)) {
      try {
        const there = loadSessions(home, program).filter((each) => each.workspace === id && !each.isUnattended);
        const [latest] = there.filter(isAlive).sort((one, other) => other.at - one.at);
        if (latest) await (await PROGRAMS[program].watcher()).wake?.(runnerOf(home, secrets, program, signal), latest);
      } catch (error) {
        log?.(`${PROGRAMS[program].title} was not woken in ${id}: ${errorMessage(error)}`);
      }
    }
  }
}
