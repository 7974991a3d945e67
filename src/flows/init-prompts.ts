import * as prompts from "@clack/prompts";
import { parseRepoPattern, REPO_EXAMPLE } from "../config/repos.ts";
import { parseHours } from "../config/values.ts";
import { UserError } from "../system/errors.ts";
import { type Hours, knownZone } from "../system/time.ts";
import { parseBotToken, parseChatId } from "../telegram/settings.ts";
import type { Guide } from "./init-guide.ts";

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
    timezone,
    activeHours,
    mayInstall: () => answer(prompts.confirm({ message: "Run heartbeat on a schedule from now on?" })),
  };
}

function githubToken(): Promise<string> {
  prompts.log.info(
    "No GitHub login was found. Run `gh auth login` and start again, or make a token that can read\n" +
      "Actions, Commit statuses, Contents, Issues and Pull requests (classic: the repo scope).",
  );
  const parse = (text: string) => /^\w+$/.exec(text)?.[0] ?? null;
  return ask(prompts.password, { message: "GitHub token" }, parse, "A token looks like github_pat_… or ghp_…");
}

async function repos(offer: () => Promise<string[]>): Promise<string[]> {
  const names = await offer();
  const owners = new Set(names.map((name) => name.split("/")[0]));
  const options = [
    ...names.map((value) => ({ value })),
    ...[...owners].map((owner) => ({ value: `${owner}/*`, hint: "all but archived ones and forks" })),
    { value: TYPE_OTHERS, label: "others, which I will type" },
  ];
  const message = "Which repositories should be watched?";
  const chosen =
    names.length === 0
      ? [TYPE_OTHERS]
      : await answer(prompts.autocompleteMultiselect({ message, options, maxItems: 10, required: true }));
  if (!chosen.includes(TYPE_OTHERS)) return chosen;
  const question = { message: "Repositories to watch, with spaces between them", placeholder: "acme/app acme/ios-*" };
  return [
    ...chosen.filter((name) => name !== TYPE_OTHERS),
    ...(await ask(prompts.text, question, parseRepos, REPO_EXAMPLE)),
  ];
}

function parseRepos(text: string): string[] | null {
  const patterns = text
    .split(/,?\s+|,(?![^{]*})/)
    .filter(Boolean)
    .map(parseRepoPattern);
  return patterns.every((pattern) => pattern !== null) ? patterns : null;
}

function botToken(): Promise<string> {
  const message = "Bot token (for a new bot, send /newbot to https://t.me/BotFather)";
  return ask(prompts.password, { message }, parseBotToken, "A bot token looks like 123456789:AAE…");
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
  return ask(prompts.text, { message }, parseChatId, "Write a number like 123456789 or -1001234567890.");
}

async function timezone(): Promise<string | null> {
  const { timeZone: machine } = Intl.DateTimeFormat().resolvedOptions();
  const question = { message: `Time zone (Enter for this machine's, ${machine})` };
  const parse = (text: string) => text && knownZone(text);
  return (await ask(prompts.text, question, parse, "Write one like Europe/Oslo or America/New_York.")) || null;
}

async function activeHours(): Promise<Hours | null> {
  const question = { message: "Hours in which to send messages, like 08:00-22:00 (Enter for all day)" };
  const parse = (text: string) => text && parseHours(text);
  return (await ask(prompts.text, question, parse, "Write a range like 08:00-22:00, on the 24-hour clock.")) || null;
}

/** Asks until `parse` understands the answer. */
async function ask<T>(
  prompt: typeof prompts.password,
  question: { message: string; placeholder?: string },
  parse: (text: string) => T | null,
  example: string,
): Promise<T> {
  const validate = (text = "") => (parse(text.trim()) === null ? example : undefined);
  const text = await answer(prompt({ ...question, validate, clearOnError: true }));
  return parse(text.trim()) as T;
}

async function answer<T>(prompt: Promise<T | typeof prompts.CANCEL_SYMBOL>): Promise<T> {
  const value = await prompt;
  if (prompts.isCancel(value)) throw new UserError("Set-up was stopped. Nothing was saved.", { exitCode: INTERRUPTED });
  return value as T;
}
