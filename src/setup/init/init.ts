import { existsSync } from "node:fs";
import { runBeat } from "../../app/beat/beat.ts";
import type { Context } from "../../app/context.ts";
import { withRuntime } from "../../app/runtime.ts";
import { loadConfig } from "../../config/load.ts";
import { refuseCommittable, saveVariables } from "../../config/save-variables.ts";
import { defaultConfig } from "../../config/schema.ts";
import { writeSchema } from "../../config/starter.ts";
import type { SchedulerName } from "../../schedule/types.ts";
import { isOnTheClock } from "../../system/duration.ts";
import { UserError } from "../../system/errors.ts";
import { writeAtomically } from "../../system/files.ts";
import { install } from "../install/install.ts";
import { renewedLogin } from "../install/login.ts";
import { keepVariables, RENEWED } from "../install/variables.ts";
import { quoted, type Voice } from "../voice.ts";
import type { Guide } from "./guide.ts";
import { type Answers, interview } from "./interview.ts";
import { readWishes, type TypedWishes } from "./wishes.ts";

export interface InitOptions extends TypedWishes {
  scheduler?: SchedulerName;
}

export interface SetUp {
  isInstalled: boolean;
  /** No scheduler can keep the config's pulse. */
  needsWatch: boolean;
}

/** Every question comes before the first write, so Ctrl-C leaves nothing behind. What follows them goes to `voice`. */
export async function init(context: Context, guide: Guide, voice: Voice, options: InitOptions): Promise<SetUp> {
  const { home, secrets } = context;
  if (secrets.fault) throw secrets.fault;
  const existing = existsSync(home.config) ? loadConfig(home) : null;
  const wishes = readWishes(secrets, options, existing);
  await refuseCommittable(context);
  const login = await renewedLogin(context);
  if (login.GH_TOKEN) guide.say(RENEWED);
  Object.assign(secrets.saved, login);

  const answers = await withRuntime(context, defaultConfig(), (run) => interview(run, guide, wishes, existing), {
    isSettingUp: true,
  });
  const { pulse } = answers.config;
  const needsWatch = pulse !== undefined && !isOnTheClock(pulse);
  const isInstalled = wishes.install ?? (!needsWatch && (await guide.mayInstall()));

  await save(context, guide, answers, login);
  if (isInstalled) await install(context, voice, options.scheduler);
  else await firstBeat(context, voice);
  return { isInstalled, needsWatch };
}

/** The config goes last, so one that exists has its secrets. */
async function save(context: Context, guide: Guide, answers: Answers, login: Record<string, string>): Promise<void> {
  const { home, secrets } = context;
  const learned = Object.entries(answers.variables).filter(([name]) => !secrets.find(name));
  await saveVariables(context, { ...login, ...Object.fromEntries(learned) });
  for (const line of await keepVariables(context, answers.config)) guide.say(line);
  writeSchema(home);
  if (answers.configText) writeAtomically(home.config, answers.configText);
  guide.finish(`The config and secrets are in ${home.root}.`);
}

async function firstBeat(context: Context, voice: Voice): Promise<void> {
  const outcome = await runBeat(context, { repos: [], dryRun: false, insist: true });
  if (!outcome) return;
  if (outcome.unsent) {
    throw new UserError(`The first report was not sent. ${outcome.unsent}`, {
      mend: "Run: heartbeat doctor",
      exitCode: 1,
    });
  }
  voice.say(quoted("The first beat sent this", outcome.json.message));
}
