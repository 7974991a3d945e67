import * as prompts from "@clack/prompts";
import { parseBotToken } from "../../channels/telegram/settings.ts";
import { parseAddress } from "../../channels/webhook/address.ts";
import type { Service } from "../../channels/webhook/types.ts";
import { CHAT_ID, type Field, HOURS, REPO, understood, ZONE } from "../../setup/init/fields.ts";
import type { Guide } from "../../setup/init/guide.ts";
import { UserError } from "../../system/errors.ts";
import { someOf } from "../../system/text.ts";
import type { Hours } from "../../system/time.ts";

const TYPE_OTHERS = "others";
const INTERRUPTED = 130;

export function guideWithPrompts(redact: (text: string) => string): Guide {
  prompts.intro("heartbeat set-up. Nothing is saved until the last question is answered.");
  return {
    canAsk: true,
    say: (text) => prompts.log.step(redact(text)),
    warn: (text) => prompts.log.warn(redact(text)),
    finish: (text) => prompts.outro(redact(text)),
    githubToken,
    repos,
    botToken,
    mayListen,
    chatId,
    address,
    timezone,
    activeHours,
    wantsPulse,
    mayInstall: () => answer(prompts.confirm({ message: "Run heartbeat on a schedule from now on?" })),
  };
}

/** Everything else is saved by now, so Ctrl-C only means no. */
export async function mayConnect(title: string): Promise<boolean> {
  const message = `Connect ${title}? heartbeat then sees when it is stuck, briefs it from your agent folder, and wakes it for its findings.`;
  return (await prompts.confirm({ message, initialValue: false })) === true;
}

function githubToken(): Promise<string> {
  prompts.log.info(
    "No GitHub login was found. Run `gh auth login` and start again, or make a token that can read\n" +
      "Actions, Commit statuses, Contents, Issues and Pull requests (classic: the repo scope).",
  );
  const parse = (text: string) => /^\w+$/.exec(text)?.[0] ?? null;
  return ask(
    prompts.password,
    { message: "GitHub token" },
    { parse, example: "A token looks like github_pat_… or ghp_…" },
  );
}

async function repos(offer: () => Promise<string[]>): Promise<string[]> {
  const names = await offer();
  const picked = names.length > 0 ? await pickRepos(names) : [TYPE_OTHERS];
  const question = { message: "Repositories to watch, with spaces between them", placeholder: "acme/app acme/ios-*" };
  const typed = picked.includes(TYPE_OTHERS) ? await ask(prompts.text, question, { ...REPO, parse: parseRepos }) : [];
  const all = [...new Set([...picked, ...typed])].filter((name) => name !== TYPE_OTHERS);
  prompts.log.step(`Watching ${someOf(all, 10)}.`);
  return all;
}

/** The general choices come first: below a hundred names, no one would find them. */
function pickRepos(names: string[]): Promise<string[]> {
  const owners = new Set(names.map((name) => name.split("/")[0]));
  const options = [
    { value: TYPE_OTHERS, label: "(type names or globs)" },
    ...[...owners].map((owner) => ({ value: `${owner}/*`, hint: "all but archived ones and forks" })),
    ...names.map((value) => ({ value })),
  ];
  const message = "Which repositories should be watched? Tab marks one, and Enter ends.";
  return answer(prompts.autocompleteMultiselect({ message, options, maxItems: 15, required: true }));
}

function parseRepos(text: string): string[] | null {
  const patterns = text
    .split(/,?\s+|,(?![^{]*})/)
    .filter(Boolean)
    .map(REPO.parse);
  return patterns.length > 0 && patterns.every((pattern) => pattern !== null) ? patterns : null;
}

function botToken(): Promise<string> {
  prompts.log.info(
    "Reports go to Telegram. For ntfy, Slack or Discord, start again with: heartbeat init --channel NAME",
  );
  const message = "Bot token (for a new bot, send /newbot to https://t.me/BotFather)";
  return ask(prompts.password, { message }, { parse: parseBotToken, example: "A bot token looks like 123456789:AAE…" });
}

function mayListen(botName: string): Promise<boolean> {
  const options = [
    { value: true, label: "No, it is heartbeat's own", hint: "finds your chat, and reads your replies" },
    { value: false, label: "Yes, or I am not sure", hint: "only sends, and never reads the bot" },
  ];
  return answer(prompts.select({ message: `Does any other program use @${botName}?`, options }));
}

function chatId(): Promise<string> {
  const message = "Chat id (the program that uses this bot has it in its settings)";
  return ask(prompts.text, { message }, CHAT_ID);
}

function address({ title, advice }: Service): Promise<string> {
  prompts.log.info(advice);
  return ask(prompts.password, { message: `${title} address` }, { parse: parseAddress, example: advice });
}

function wantsPulse(): Promise<boolean> {
  const message = "Look for news every minute, between the half-hourly reports (a pulse)?";
  return answer(prompts.confirm({ message, initialValue: false }));
}

function timezone(): Promise<string | null> {
  const { timeZone: machine } = Intl.DateTimeFormat().resolvedOptions();
  return askOptional(`Time zone (Enter for this machine's, ${machine})`, ZONE);
}

function activeHours(): Promise<Hours | null> {
  return askOptional("Hours in which to send messages, like 08:00-22:00 (Enter for all day)", HOURS);
}

/** Null for an empty answer. */
async function askOptional<T>(message: string, field: Field<T>): Promise<T | null> {
  return (await ask(prompts.text, { message }, { ...field, parse: (text) => text && field.parse(text) })) || null;
}

/** Asks until the answer is understood. */
async function ask<T>(
  prompt: typeof prompts.password,
  question: { message: string; placeholder?: string },
  field: Field<T>,
): Promise<T> {
  const validate = (text = "") => (field.parse(text.trim()) === null ? field.example : undefined);
  return understood(await answer(prompt({ ...question, validate, clearOnError: true })), field);
}

async function answer<T>(prompt: Promise<T | typeof prompts.CANCEL_SYMBOL>): Promise<T> {
  const value = await prompt;
  if (prompts.isCancel(value)) throw new UserError("Set-up was stopped. Nothing was saved.", { exitCode: INTERRUPTED });
  return value as T;
}
