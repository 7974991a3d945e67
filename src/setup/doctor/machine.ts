import { accessSync, constants, statSync } from "node:fs";
import { quote } from "shlex";
import type { Shell as Context } from "../../cli/shell.ts";
import type { Config } from "../../config/schema.ts";
import { hasGap } from "../../ledger/history.ts";
import { loadLedger } from "../../ledger/store.ts";
import { findInstalled, type Installed } from "../../schedule/schedulers.ts";
import { formatDuration, SECOND } from "../../system/duration.ts";
import { schedulersOf } from "../install/install.ts";
import { runBare, whyItFailed } from "../install/proof.ts";
import { unsavedVariables } from "../install/variables.ts";
import { fault, faultFrom, ok, type Verdict, warning } from "./verdict.ts";

const REINSTALL = "Run: heartbeat install";

export function examineFiles({ home }: Context): Verdict[] {
  const verdicts = [home.root, home.config, home.secrets, home.state, home.log].flatMap(examinePath);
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

/** `config` is null where it is broken. */
export async function examineSchedule(context: Context, config: Config | null): Promise<Verdict[]> {
  const schedulers = schedulersOf(context);
  const { installed, faults } = await findInstalled(schedulers);
  const [only, second] = installed;
  if (only && second) {
    return [fault(`Both ${only.scheduler.name} and ${second.scheduler.name} run heartbeat.`, REINSTALL)];
  }
  if (only) return [await examineEntry(only, config), ...(await examineVariables(context))];
  if (await schedulers.cron.hasHandWrittenLine()) {
    return [ok("A line of your own in your crontab runs heartbeat."), ...(await examineVariables(context))];
  }
  return [fault("No schedule is installed.", REINSTALL), ...faults.map(faultFrom)];
}

async function examineEntry({ scheduler, entry }: Installed, config: Config | null): Promise<Verdict> {
  const { command, text } = entry;
  const subject = `The ${scheduler.name} entry in ${scheduler.place}`;
  if (!command.includes("check")) return fault(`${subject} is switched off or damaged.`, REINSTALL);
  if (config && text !== scheduler.render({ ...config, command })) {
    return fault(`${subject} no longer matches config.yaml: every or timeout changed, or it was edited.`, REINSTALL);
  }
  const start = await runBare([...command, "--help"], 30 * SECOND);
  if (start.exitCode !== 0) return fault(`${subject} cannot start heartbeat. ${whyItFailed(start)}`, REINSTALL);
  const trouble = await scheduler.trouble();
  if (trouble) return (trouble.certain ? fault : warning)(trouble.problem, trouble.mend);
  return ok(`${subject} is in order.`);
}

/** The tests of GitHub and Telegram use this shell's variables, and prove nothing for a beat that lacks them. */
async function examineVariables(context: Context): Promise<Verdict[]> {
  const { missing, different } = await unsavedVariables(context);
  const retest = (name: string) => `Correct it in ${context.home.secrets}, or unset ${name} and run: heartbeat doctor`;
  return [
    ...Object.keys(missing).map((name) => fault(`Scheduled beats lack ${name}: it is not in secrets.env.`, REINSTALL)),
    ...different.map((name) => warning(`Scheduled beats use another ${name} than was tested here.`, retest(name))),
  ];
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
