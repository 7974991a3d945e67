import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Context } from "../../app/context.ts";
import { chatSettings } from "../../channels/telegram/settings.ts";
import { findAddress } from "../../channels/webhook/address.ts";
import { SERVICES } from "../../channels/webhook/services.ts";
import { loadConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { writeSchema } from "../../config/starter.ts";
import { findInstalled, openSchedulers, type Schedulers, usualScheduler } from "../../schedule/schedulers.ts";
import type { Job, Scheduler, SchedulerName } from "../../schedule/types.ts";
import { UserError } from "../../system/errors.ts";
import type { Voice } from "../voice.ts";
import { describeJob, describeRhythm, entryScript, refuseEndlessSilence, wholeBeat } from "./job.ts";
import { proveBeat } from "./proof.ts";
import { keepVariables } from "./variables.ts";

const CLOSED_FOLDERS = ["Desktop", "Documents", "Downloads"];

export function schedulersOf({ home, secrets }: Context): Schedulers {
  return openSchedulers(home, secrets.childEnvironment());
}

/** Whether `init` has nothing left to ask. */
export function isSetUp({ home, secrets }: Context): boolean {
  if (!existsSync(home.config)) return false;
  const { channel } = loadConfig(home);
  const variables = channel === "telegram" ? ["TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID"] : [SERVICES[channel].variable];
  return variables.every((name) => secrets.find(name));
}

/** The plist, units or cron line that `install` would write. */
export async function renderEntry(context: Context, name?: SchedulerName): Promise<string> {
  const config = loadConfig(context.home);
  const job = describeJob(wholeBeat(context, config), config);
  return (await choose(context, name)).chosen.render(job);
}

export async function install(context: Context, voice: Voice, name?: SchedulerName): Promise<void> {
  const config = readFinishedSetUp(context);
  const beat = wholeBeat(context, config);
  const job = describeJob(beat, config);
  const { chosen, holders } = await choose(context, name);
  refuseWhatCannotWork(context, chosen, job);

  for (const line of await keepVariables(context, config)) voice.say(line);
  writeSchema(context.home);
  voice.say(await proveBeat(context, config, beat));

  const { notes, trouble } = await addEntry(chosen, job).catch(async (error: unknown) => {
    // What is left of a first entry could still start at the next login.
    if (!holders.includes(chosen)) await chosen.remove().catch(() => {});
    throw error;
  });
  voice.say(`Installed with ${chosen.name}, in ${chosen.place}: ${describeRhythm(config)}.`);
  for (const other of holders.filter((holder) => holder !== chosen)) await remove(other, voice);
  for (const note of notes) voice.say(note);
  await mentionHandWrittenLine(context, voice);
  if (trouble) voice.warn(`${trouble.problem} ${trouble.mend}`);
}

export async function uninstall(context: Context, voice: Voice): Promise<void> {
  const { installed, faults } = await findInstalled(schedulersOf(context));
  for (const { scheduler } of installed) await remove(scheduler, voice);
  if (faults[0]) throw faults[0];
  voice.say(
    installed.length > 0 ? `Your config and data are still in ${context.home.root}.` : "No schedule is installed.",
  );
  await mentionHandWrittenLine(context, voice);
}

function readFinishedSetUp({ home, secrets, now }: Context): Config {
  if (secrets.fault) throw secrets.fault;
  const config = loadConfig(home);
  const { channel, repos } = config;
  const address = channel === "telegram" ? chatSettings(secrets) : findAddress(SERVICES[channel], secrets);
  if (!address || !repos) {
    const missing = repos ? "Telegram is not set up" : `There is no ${home.config}`;
    throw new UserError(`${missing}, so there is nothing to schedule yet.`, { mend: "Run: heartbeat init" });
  }
  refuseEndlessSilence(config, now());
  return config;
}

/** Unless told otherwise, an entry stays with the scheduler that has it. */
async function choose(context: Context, name?: SchedulerName) {
  const schedulers = schedulersOf(context);
  const holders = (await findInstalled(schedulers)).installed.map(({ scheduler }) => scheduler);
  const chosen: Scheduler = name ? schedulers[name] : (holders[0] ?? (await usualScheduler(schedulers)));
  return { chosen, holders };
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

async function addEntry(scheduler: Scheduler, job: Job) {
  const notes = await scheduler.install(job);
  const trouble = await scheduler.trouble();
  if (trouble?.certain) throw new UserError(trouble.problem, { mend: trouble.mend, exitCode: 1 });
  return { notes, trouble };
}

async function remove(scheduler: Scheduler, voice: Voice): Promise<void> {
  await scheduler.remove();
  voice.say(`Removed the ${scheduler.name} schedule from ${scheduler.place}.`);
}

async function mentionHandWrittenLine(context: Context, voice: Voice): Promise<void> {
  if (!(await schedulersOf(context).cron.hasHandWrittenLine())) return;
  voice.warn("A line of your own in your crontab runs heartbeat, and was left. To remove it: crontab -e");
}
