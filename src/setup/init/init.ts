import { existsSync } from "node:fs";
import { quote } from "shlex";
import { runBeat } from "../../app/beat/beat.ts";
import { type Runtime, withRuntime } from "../../app/runtime.ts";
import type { Shell as Context } from "../../cli/shell.ts";
import { loadConfig, parseConfig } from "../../config/load.ts";
import { saveVariables } from "../../config/save-variables.ts";
import { type Config, defaultConfig } from "../../config/schema.ts";
import { starterConfig, writeSchema } from "../../config/starter.ts";
import { folderHolding } from "../../schedule/command.ts";
import type { SchedulerName } from "../../schedule/types.ts";
import { UserError } from "../../system/errors.ts";
import { writeAtomically } from "../../system/files.ts";
import { printable } from "../../system/text.ts";
import { entryScript, install } from "../install/install.ts";
import { showBeat } from "../install/proof.ts";
import { keepVariables } from "../install/variables.ts";
import { connectChat, type ProvenChat } from "./chat.ts";
import { CHAT_ID, HOURS, REPO, understood, ZONE } from "./fields.ts";
import { connectGitHub } from "./github.ts";
import { type Guide, guideWithoutQuestions } from "./guide.ts";

/** As typed. What is undefined is asked for. */
export interface InitOptions {
  repos: string[];
  chatId?: string;
  listen?: boolean;
  timezone?: string;
  activeHours?: string;
  install?: boolean;
  scheduler?: SchedulerName;
}

type Wishes = ReturnType<typeof readWishes>;

interface Answers {
  /** Null where there is a config already. */
  configText: string | null;
  variables: Record<string, string>;
  install: boolean;
}

/** Every question comes before the first write, so Ctrl-C leaves nothing behind. */
export async function init(context: Context, options: InitOptions): Promise<void> {
  const { terminal, secrets } = context;
  if (secrets.fault) throw secrets.fault;
  const wishes = readWishes(context, options);
  const existing = existsSync(context.home.config) ? loadConfig(context.home) : null;
  const guide = terminal.interactive
    ? (await import("./prompts.ts")).guideWithPrompts(secrets.redact)
    : guideWithoutQuestions(terminal);

  const answers = await withRuntime(context, defaultConfig(), (run) => interview(run, guide, wishes, existing), {
    isSettingUp: true,
  });
  await save(context, guide, answers);
  if (answers.install) await install(context, options.scheduler);
  else await firstBeat(context);
  terminal.print(closingWords(context, answers.install));
}

function readWishes({ secrets }: Context, options: InitOptions) {
  const knownChat = secrets.find("TELEGRAM_CHAT_ID");
  const { timezone, activeHours, chatId = knownChat?.value } = options;
  if (knownChat && chatId !== knownChat.value) {
    throw new UserError(`${knownChat.source} names another chat.`, { mend: "Change it there, or remove it." });
  }
  return {
    ...options,
    repos: options.repos.map((repo) => understood(repo, REPO)),
    timezone: timezone ? understood(timezone, ZONE) : null,
    activeHours: activeHours ? understood(activeHours, HOURS) : null,
    chatId: chatId ? understood(chatId, CHAT_ID) : null,
  };
}

async function interview(run: Runtime, guide: Guide, wishes: Wishes, existing: Config | null): Promise<Answers> {
  const answers = existing ? await completeSetUp(run, guide, wishes, existing) : await newSetUp(run, guide, wishes);
  return { ...answers, install: wishes.install ?? (await guide.mayInstall()) };
}

async function newSetUp(run: Runtime, guide: Guide, wishes: Wishes) {
  const github = await connectGitHub(run, guide);
  const repos = wishes.repos.length > 0 ? wishes.repos : await guide.repos(github.offerRepos);
  const chat = await connectChat(run, guide, { ...wishes, topic: null });
  const timezone = wishes.timezone ?? (await guide.timezone());
  const activeHours = wishes.activeHours ?? (await guide.activeHours());
  const configText = starterConfig({ repos, timezone, activeHours, listen: chat.listen, topic: chat.topic });
  // Only the whole can pass a limit, such as that on repositories.
  parseConfig(configText, run.home.config);
  return { configText, variables: { ...github.variables, ...chatVariables(chat) } };
}

/** The user's config stays as it is: only the variables that it needs are found. */
async function completeSetUp(run: Runtime, guide: Guide, wishes: Wishes, { repos, telegram }: Config) {
  guide.say(`${run.home.config} is there already, and stays as it is.`);
  if (wishes.repos.length > 0 || wishes.timezone || wishes.activeHours) {
    guide.warn("The repositories, time zone or hours given here are not used. Write them in that file.");
  }
  const github = repos?.length ? await connectGitHub(run, guide) : null;
  const listen = wishes.listen ?? (telegram.listen || wishes.chatId ? telegram.listen : undefined);
  const chat = await connectChat(run, guide, { chatId: wishes.chatId, listen, topic: telegram.topic ?? null });
  if (chat.listen !== telegram.listen) guide.warn(`To match, set telegram.listen to ${chat.listen} in that file.`);
  if (chat.topic && chat.topic !== telegram.topic)
    guide.warn(`To match, set telegram.topic to ${chat.topic} in that file.`);
  return { configText: null, variables: { ...github?.variables, ...chatVariables(chat) } };
}

function chatVariables({ token, chatId }: ProvenChat): Record<string, string> {
  return { TELEGRAM_BOT_TOKEN: token, TELEGRAM_CHAT_ID: chatId };
}

/** The config goes last, so one that exists has its secrets. */
async function save(context: Context, guide: Guide, { configText, variables }: Answers): Promise<void> {
  const { home, secrets } = context;
  const learned = Object.entries(variables).filter(([name]) => !secrets.find(name));
  saveVariables(home, secrets, Object.fromEntries(learned));
  for (const line of await keepVariables(context)) guide.say(line);
  writeSchema(home);
  if (configText) writeAtomically(home.config, configText);
  guide.finish(`The config and secrets are in ${home.root}.`);
}

async function firstBeat(context: Context): Promise<void> {
  const outcome = await runBeat(context, { repos: [], dryRun: false, insist: true });
  if (!outcome) return;
  if (outcome.unsent) {
    throw new UserError(`The first report was not sent. ${outcome.unsent}`, {
      mend: "Run: heartbeat doctor",
      exitCode: 1,
    });
  }
  showBeat(context, "The first beat sent this", outcome.json.message);
}

function closingWords({ env }: Context, installed: boolean): string {
  const heartbeat = folderHolding("heartbeat", env) ? "heartbeat" : quote(entryScript());
  return printable(`${installed ? "" : `Nothing is scheduled yet. For that, run: ${heartbeat} install\n`}
To hear when an agent is stuck, add this to its AGENTS.md or CLAUDE.md:

    When you cannot go on without me, run \`${heartbeat} workspace block "<what you need>"\`.
    As soon as you can go on, run \`${heartbeat} workspace unblock\`.
`);
}
