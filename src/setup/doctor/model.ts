import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import type { Context } from "../../app/context.ts";
import { resolvePath } from "../../config/home.ts";
import type { Config } from "../../config/schema.ts";
import { callModel, hasCallsLeft } from "../../model/call.ts";
import { programOf } from "../../model/command.ts";
import { folderHolding } from "../../schedule/command.ts";
import { findInstalled, openSchedulers } from "../../schedule/schedulers.ts";
import { MINUTE } from "../../system/duration.ts";
import { errorMessage } from "../../system/errors.ts";
import { localTime } from "../../system/time.ts";
import { modelVariables } from "../install/model.ts";
import { fault, faultFrom, ok, type Verdict, warning } from "./verdict.ts";

const PROMPT = "This is a test of the connection. Answer HEARTBEAT_OK and nothing else.\n";
/** What a scheduler sets by itself, or an entry would if it were installed now. */
const GIVEN_BY_SCHEDULER = ["PATH", "USER", "LOGNAME", "TMPDIR", "NODE_EXTRA_CA_CERTS"];

/** Makes one real call with no more than a scheduled beat has, since a key that works in this shell proves nothing. */
export async function examineModel(context: Context, config: Config): Promise<Verdict[]> {
  const { home, env, secrets, now } = context;
  const { model } = config;
  if (!model) return [];
  const program = programOf(model);
  const isThere = program.includes("/") ? existsSync(resolvePath(program, home.root)) : folderHolding(program, env);
  if (!isThere) {
    return [fault(`${program} is not installed, or not on PATH.`, "Install it, or change model in config.yaml.")];
  }
  const call = { model, home, secrets, prompt: PROMPT, today: localTime(now(), config.timezone).date };
  if (!hasCallsLeft(call)) {
    return [warning(`${program} was not tried: it has had its calls for today.`, "Raise model.dailyCalls, or wait.")];
  }

  // No scheduler keeps such a pulse, and `heartbeat watch` has its shell's variables.
  const isWatching = config.pulse !== undefined && config.pulse < MINUTE;
  try {
    await callModel({ ...call, env: isWatching ? secrets.childEnvironment() : await scheduledEnvironment(context) });
    return [ok(`${program} answered a call made as a ${isWatching ? "" : "scheduled "}beat makes it.`)];
  } catch (error) {
    const unsaved = Object.keys(modelVariables(context, config)).filter((name) => !secrets.saved[name]);
    if (isWatching || unsaved.length === 0) return [faultFrom(error)];
    const lack = `Scheduled calls lack ${unsaved.join(", ")}, which this shell has.`;
    return [fault(`${lack} ${errorMessage(error)}`, "Run: heartbeat install")];
  }
}

async function scheduledEnvironment({ home, secrets }: Context): Promise<Record<string, string>> {
  const shell = secrets.childEnvironment();
  const { installed } = await findInstalled(openSchedulers(home, shell));
  const path = installed[0]?.entry.command.find((word) => word.startsWith("PATH="))?.slice("PATH=".length);
  const given = Object.entries(shell).filter(([name]) => GIVEN_BY_SCHEDULER.includes(name));
  // An entry finds Node by itself, which a model's program may need too.
  return {
    ...Object.fromEntries(given),
    HOME: homedir(),
    ...(path && { PATH: `${dirname(process.execPath)}:${path}` }),
  };
}
