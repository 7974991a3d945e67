import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chatSettings } from "../../channels/telegram/settings.ts";
import type { Shell as Context } from "../../cli/shell.ts";
import { loadConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { writeSchema } from "../../config/starter.ts";
import { beatsOfTheDay } from "../../schedule/clock.ts";
import { beatCommand } from "../../schedule/command.ts";
import { findInstalled, openSchedulers, type Schedulers, usualScheduler } from "../../schedule/schedulers.ts";
import type { Job, Scheduler, SchedulerName } from "../../schedule/types.ts";
import { formatDuration } from "../../system/duration.ts";
import { UserError } from "../../system/errors.ts";
import { isWithin } from "../../system/time.ts";
import { proveBeat } from "./proof.ts";
import { keepVariables } from "./variables.ts";

const CLOSED_FOLDERS = ["Desktop", "Documents", "Downloads"];

/** This code runs from a file in dist/. */
export function entryScript(): string {
  return realpathSync(fileURLToPath(new URL("../bin/heartbeat.js", import.meta.url)));
}

export function schedulersOf({ home, secrets }: Context): Schedulers {
  return openSchedulers(home, secrets.childEnvironment());
}

export function isSetUp({ home, secrets }: Context): boolean {
  const hasTelegram = secrets.find("TELEGRAM_BOT_TOKEN") !== null && secrets.find("TELEGRAM_CHAT_ID") !== null;
  return existsSync(home.config) && hasTelegram;
}

export async function printEntry(context: Context, name?: SchedulerName): Promise<void> {
  const job = describeJob(context, loadConfig(context.home));
  const { chosen } = await choose(context, name);
  context.terminal.print(chosen.render(job));
}

export async function install(context: Context, name?: SchedulerName): Promise<void> {
  const { terminal } = context;
  const config = readFinishedSetUp(context);
  const job = describeJob(context, config);
  const { chosen, others } = await choose(context, name);
  refuseWhatCannotWork(context, chosen, job);

  for (const line of await keepVariables(context)) terminal.print(line);
  writeSchema(context.home);
  await proveBeat(context, job);

  const notes = await chosen.install(job);
  const trouble = await chosen.trouble();
  if (trouble?.certain) throw new UserError(trouble.problem, { mend: trouble.mend, exitCode: 1 });
  terminal.print(`Installed with ${chosen.name}, in ${chosen.place}: a beat every ${formatDuration(job.every)}.`);
  for (const other of others) await remove(context, other);
  for (const note of notes) terminal.print(note);
  await mentionHandWrittenLine(context);
  if (trouble) terminal.warn(`${trouble.problem} ${trouble.mend}`);
}

export async function uninstall(context: Context): Promise<void> {
  const { home, terminal } = context;
  const { installed, faults } = await findInstalled(schedulersOf(context));
  for (const { scheduler } of installed) await remove(context, scheduler);
  if (faults[0]) throw faults[0];
  terminal.print(
    installed.length > 0 ? `Your config and data are still in ${home.root}.` : "No schedule is installed.",
  );
  await mentionHandWrittenLine(context);
}

/** With a long `every`, each beat can fall outside the active hours, and then no message is ever sent. */
export function refuseEndlessSilence({ every, activeHours, timezone }: Config, now: number): void {
  if (beatsOfTheDay(every, now).some((beat) => isWithin(activeHours, beat, timezone))) return;
  throw new UserError("No beat falls inside activeHours, so nothing would ever be sent.", {
    mend: "Beats are counted from midnight. In config.yaml, shorten every or widen activeHours.",
  });
}

function readFinishedSetUp(context: Context): Config {
  if (context.secrets.fault) throw context.secrets.fault;
  const config = loadConfig(context.home);
  if (!chatSettings(context.secrets) || !config.repos) {
    const missing = config.repos ? "Telegram is not set up" : `There is no ${context.home.config}`;
    throw new UserError(`${missing}, so there is nothing to schedule yet.`, { mend: "Run: heartbeat init" });
  }
  refuseEndlessSilence(config, context.now());
  return config;
}

function describeJob({ home, env }: Context, { every, timeout, model, commands }: Config): Job {
  const modelProgram = Array.isArray(model?.command) ? model.command.slice(0, 1) : [];
  const programs = ["claude", "gh", ...modelProgram, ...commands.flatMap(({ run }) => run.split(/\s/, 1))];
  const command = beatCommand({ node: process.execPath, script: entryScript(), home: home.root, programs, env });
  return { command, every, timeout };
}

/** Unless told otherwise, an entry stays with the scheduler that has it. */
async function choose(context: Context, name?: SchedulerName) {
  const schedulers = schedulersOf(context);
  const holders = (await findInstalled(schedulers)).installed.map(({ scheduler }) => scheduler);
  const chosen = name ? schedulers[name] : (holders[0] ?? (await usualScheduler(schedulers)));
  return { chosen, others: holders.filter((holder) => holder !== chosen) };
}

function refuseWhatCannotWork({ home }: Context, scheduler: Scheduler, job: Job): void {
  scheduler.render(job);
  if (process.platform !== "darwin" && scheduler.name !== "launchd") return;
  // The trial beat cannot show this: it has the terminal's rights.
  for (const folder of CLOSED_FOLDERS) {
    const path = [home.root, entryScript()].find((used) => used.startsWith(`${join(homedir(), folder)}/`));
    if (!path) continue;
    throw new UserError(`macOS closes ~/${folder} to background jobs, and a beat needs ${path}.`, {
      mend: `Move it out of ~/${folder}, then run: heartbeat install`,
    });
  }
}

async function remove({ terminal }: Context, scheduler: Scheduler): Promise<void> {
  await scheduler.remove();
  terminal.print(`Removed the ${scheduler.name} schedule from ${scheduler.place}.`);
}

async function mentionHandWrittenLine(context: Context): Promise<void> {
  if (!(await schedulersOf(context).cron.hasHandWrittenLine())) return;
  context.terminal.warn("A line of your own in your crontab runs heartbeat, and was left. To remove it: crontab -e");
}
