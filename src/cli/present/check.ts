import { runBeat } from "../../app/beat/beat.ts";
import { renderScreen } from "../../channels/terminal.ts";
import type { BeatJson } from "../../report/json.ts";
import { explain, UserError } from "../../system/errors.ts";
import { writeLog } from "../../system/log.ts";
import type { Shell } from "../shell.ts";

const BUSY = "Another beat is running, so this one checked nothing.";
const NOT_CLEAR = 3;

export interface CheckOptions {
  pulse?: boolean;
  dryRun?: boolean;
  json?: boolean;
  quiet?: boolean;
  exitStatus?: boolean;
}

/** `heartbeat check`: runs a beat, prints it, and gives the exit code. */
export async function check(context: Shell, repos: string[], options: CheckOptions): Promise<number> {
  const { terminal } = context;
  const { pulse, dryRun = false, json, quiet, exitStatus } = options;
  const log = (line: string) => dryRun || writeLog(context.home.log, context.now(), context.secrets.redact(line));
  if (pulse && repos.length > 0) throw new UserError("A pulse takes no repositories.", { mend: "Leave out --pulse." });
  const running = pulse
    ? import("../../app/pulse/pulse.ts").then(({ runPulse }) => runPulse(context, { dryRun }))
    : runBeat(context, { repos, dryRun });
  const outcome = await running.catch((error: unknown) => {
    log(`No beat: ${explain(error)}`);
    throw error;
  });
  if (!outcome) {
    if (!pulse) log(BUSY);
    if (json) terminal.json(busyJson());
    if (!quiet) terminal.warn(BUSY);
    return exitStatus ? NOT_CLEAR : 0;
  }

  const { status, delivery } = outcome.json;
  // Without a channel, this is the only place where news is told.
  const mustPrint = delivery === "off" && !dryRun && outcome.changed;
  if (json) terminal.json(outcome.json);
  else if (!outcome.fault && (!quiet || mustPrint)) terminal.print(renderScreen(outcome.layout, terminal));

  if (outcome.fault) throw outcome.fault;
  if (delivery === "failed") throw new UserError(`The message was not delivered. ${outcome.unsent}`, { exitCode: 1 });
  if (outcome.unsent && !quiet) terminal.warn(`\n${outcome.unsent}`);
  return exitStatus && status !== "clear" ? NOT_CLEAR : 0;
}

function busyJson(): BeatJson {
  const unchecked = [{ check: "ci", repo: null, reason: BUSY }];
  return {
    status: "incomplete",
    findings: [],
    resolved: [],
    dropped: [],
    waiting: [],
    unchecked,
    repos: 0,
    delivery: "held",
    message: BUSY,
  };
}
