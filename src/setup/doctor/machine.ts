import { accessSync, constants, existsSync, statSync } from "node:fs";
import { quote } from "shlex";
import type { Context } from "../../app/context.ts";
import { refuseCommittable } from "../../config/save-variables.ts";
import type { Config } from "../../config/schema.ts";
import { hasGap } from "../../ledger/history.ts";
import { loadLedger } from "../../ledger/store.ts";
import { formatDuration } from "../../system/duration.ts";
import { REINSTALL } from "./schedule.ts";
import { fault, faultFrom, ok, type Verdict, warning } from "./verdict.ts";

export async function examineFiles(context: Context): Promise<Verdict[]> {
  const { home } = context;
  const verdicts = [home.root, home.config, home.secrets, home.state, home.log].flatMap(examinePath);
  if (existsSync(home.secrets)) await refuseCommittable(context).catch((error) => verdicts.push(faultFrom(error)));
  return verdicts.length > 0 ? verdicts : [ok(`No other user can read ${home.root}.`)];
}

function examinePath(path: string): Verdict[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return [];
  const chmod = `chmod ${stats.isDirectory() ? 700 : 600} ${quote(path)}`;
  if (stats.mode & 0o077) return [fault(`${path} is open to other users.`, `Run: ${chmod}`)];
  try {
    if (stats.isDirectory()) accessSync(path, constants.W_OK);
    return [];
  } catch {
    return [fault(`${path} cannot be written.`, `Check its disk and its owner, and run: ${chmod}`)];
  }
}

export function examineLastBeat({ home, now }: Context, { every }: Config): Verdict[] {
  const ledger = loadLedger(home);
  const last = ledger.beats.at(-1);
  if (!last) return [fault("No beat has run yet.", REINSTALL)];
  const ran = `It ran ${formatDuration(now() - last.at)} ago`;
  if (hasGap(ledger, every, now())) {
    return [
      fault(
        `${ran}, but one is due every ${formatDuration(every)}.`,
        `Unless this machine was asleep, run: heartbeat install`,
      ),
    ];
  }
  if (last.delivery === "failed") {
    return [fault(`${ran}, and its message was not delivered.`, `For the cause, run: tail ${quote(home.log)}`)];
  }
  return [ok(`${ran}.`)];
}

export function examinePing({ secrets }: Context): Verdict[] {
  // A ping from here would tell the service that beats are running.
  if (secrets.url("HEARTBEAT_PING_URL")) return [ok("HEARTBEAT_PING_URL is set, and left for beats to call.")];
  const mend = "Optional: add a Healthchecks address to secrets.env, as HEARTBEAT_PING_URL.";
  return [warning("Nothing outside this machine would notice if beats stopped.", mend)];
}
