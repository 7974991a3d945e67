import { existsSync } from "node:fs";
import { join } from "node:path";
import { agentFolder } from "../../config/load.ts";
import { clean } from "../../ledger/clean.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { allEnded, EVERYTHING, notChecked, type Observation, RESOLVED } from "../../ledger/types.ts";
import { SECOND } from "../../system/duration.ts";
import { errorMessage, UserError } from "../../system/errors.ts";
import type { Heard } from "../chat/listen.ts";
import type { Runtime } from "../runtime.ts";

const TIME_TO_DELIVER = 30 * SECOND;
const NOTHING_HEARD: Heard = { notices: [], requests: [] };

export interface Look {
  observation: Observation;
  /** What the chat asked to see. It is answered after the message, when the ledger is current. */
  requests: Heard["requests"];
  /** What stopped the whole beat, such as a broken config. It is in the observation too, as a cause. */
  fault: unknown;
}

interface LookOptions {
  repos: string[];
  dryRun: boolean;
  stop: AbortSignal;
}

/** Fires when gathering must end, so that what it found can still be delivered. */
export function gatheringDeadline(timeout: number): AbortSignal {
  return AbortSignal.timeout(Math.floor(timeout - Math.min(TIME_TO_DELIVER, timeout / 3)));
}

/** Listens to the chat and runs the checks, side by side. `check` stands in for the checks of a whole beat. */
export async function look(
  run: Runtime,
  ledger: Ledger,
  options: LookOptions,
  check = () => import("../collect/collect.ts").then(({ collect }) => collect(run, ledger, options)),
): Promise<Look> {
  try {
    const [seen, heard, taskFaults] = await Promise.all([
      check(),
      listenIfAllowed(run, options.dryRun),
      hasTasks(run) ? import("../tasks/tasks.ts").then((tasks) => tasks.taskFaults(run)) : [],
    ]);
    const inspections = [...seen.inspections, { ...EVERYTHING, ...allEnded(RESOLVED) }];
    const notices = [...seen.notices, ...heard.notices, ...taskFaults];
    const observation = clean({ ...seen, inspections, notices }, run.secrets.redact);
    return { observation, requests: heard.requests, fault: null };
  } catch (fault) {
    // With arguments or before any set-up, someone is there to read what is wrong.
    if (fault instanceof UserError && (options.repos.length > 0 || !run.config.repos)) throw fault;
    return blind(run, fault);
  } finally {
    run.observer.progress(null);
  }
}

/** A beat that can check nothing still says so. */
export function blind({ secrets }: Pick<Runtime, "secrets">, fault: unknown): Look {
  const mend = fault instanceof UserError ? fault.mend : "Run heartbeat doctor.";
  const key = fault instanceof UserError ? "broken-setup" : "crash";
  const inspections = [{ ...EVERYTHING, ...notChecked({ key, reason: errorMessage(fault), mend, needsUser: true }) }];
  const observation = clean({ inspections, repos: [], coverage: "unsure", notices: [] }, secrets.redact);
  return { observation, requests: [], fault };
}

export function hasTasks({ home, config }: Pick<Runtime, "home" | "config">): boolean {
  return existsSync(join(agentFolder(home, config), "HEARTBEAT.md"));
}

async function listenIfAllowed(run: Runtime, dryRun: boolean): Promise<Heard> {
  if (dryRun || !run.channel.chat || !run.config.telegram.listen) return NOTHING_HEARD;
  const { listen } = await import("../chat/listen.ts");
  return listen(run, run.channel.chat);
}
