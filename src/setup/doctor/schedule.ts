import { statSync } from "node:fs";
import { join } from "node:path";
import type { Context } from "../../app/context.ts";
import type { Config } from "../../config/schema.ts";
import { findInstalled, type Installed } from "../../schedule/schedulers.ts";
import { isOnTheClock, MINUTE, SECOND } from "../../system/duration.ts";
import { schedulersOf } from "../install/install.ts";
import { describeJob, PULSE_OPTION } from "../install/job.ts";
import { renewedLogin } from "../install/login.ts";
import { runBare, whyItFailed } from "../install/proof.ts";
import { namesOf, unsavedVariables } from "../install/variables.ts";
import { fault, faultFrom, ok, type Verdict, warning } from "./verdict.ts";

export const REINSTALL = "Run: heartbeat install";

/** `config` is null where it is broken, and `settings` are then those of the last one that worked. */
export async function examineSchedule(context: Context, config: Config | null, settings: Config): Promise<Verdict[]> {
  const schedulers = schedulersOf(context);
  const { installed, faults } = await findInstalled(schedulers);
  const [only, second] = installed;
  if (only && second) {
    return [fault(`Both ${only.scheduler.name} and ${second.scheduler.name} run heartbeat.`, REINSTALL)];
  }
  if (only) return [await examineEntry(only, config), ...(await examineVariables(context, settings))];
  if (await schedulers.cron.hasHandWrittenLine()) {
    return [ok("A line of your own in your crontab runs heartbeat."), ...(await examineVariables(context, settings))];
  }
  if (hasPulses(context, settings)) return [ok("No schedule is installed, but pulses run, as under heartbeat watch.")];
  const needsWatch = settings.pulse !== undefined && !isOnTheClock(settings.pulse);
  const mend = needsWatch ? "No scheduler can keep this pulse. Run: heartbeat watch" : REINSTALL;
  return [fault("No schedule is installed.", mend), ...faults.map(faultFrom)];
}

/** Each pulse begins by trying whether it can write this file. A whole beat can hold up the next one. */
function hasPulses({ home, now }: Context, { pulse = 0 }: Config): boolean {
  const last = statSync(join(home.state, "writable"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Math.abs(now() - last) < pulse + 2 * MINUTE;
}

async function examineEntry({ scheduler, entry }: Installed, config: Config | null): Promise<Verdict> {
  const { command, text } = entry;
  const subject = `The ${scheduler.name} entry in ${scheduler.place}`;
  if (!command.includes("check")) return fault(`${subject} is switched off or damaged.`, REINSTALL);
  const beat = command.filter((word) => word !== PULSE_OPTION);
  if (config && text !== scheduler.render(describeJob(beat, config))) {
    const causes = "every, pulse or timeout changed, it was edited, or an older heartbeat wrote it";
    return fault(`${subject} no longer matches config.yaml: ${causes}.`, REINSTALL);
  }
  const start = await runBare([...command, "--help"], 30 * SECOND);
  if (start.exitCode !== 0) return fault(`${subject} cannot start heartbeat. ${whyItFailed(start)}`, REINSTALL);
  const trouble = await scheduler.trouble();
  if (trouble) return (trouble.certain ? fault : warning)(trouble.problem, trouble.mend);
  return ok(`${subject} is in order.`);
}

/** The other tests use this shell's variables, and prove nothing for a beat that lacks them. */
async function examineVariables(context: Context, config: Config): Promise<Verdict[]> {
  // The test of the model names its own.
  const { missing, different } = await unsavedVariables(context, { ...config, model: undefined });
  const isStale = "GH_TOKEN" in (await renewedLogin(context));
  const retest = (name: string) => `Correct it in ${context.home.secrets}, or unset ${name} and run: heartbeat doctor`;
  return [
    ...(isStale ? [fault("Scheduled beats use an earlier gh login, which GitHub refuses.", REINSTALL)] : []),
    ...namesOf(missing).map((name) => fault(`Scheduled beats lack ${name}: it is not in secrets.env.`, REINSTALL)),
    ...different.map((name) => warning(`Scheduled beats use another ${name} than was tested here.`, retest(name))),
  ];
}
