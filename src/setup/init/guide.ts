import { UserError } from "../../system/errors.ts";
import type { Terminal } from "../../system/terminal.ts";
import type { Hours } from "../../system/time.ts";

/** The user's side of `init`: prompts in a terminal, and otherwise defaults and refusals. */
export interface Guide {
  /** Whether a question can be asked again after a wrong answer. */
  canAsk: boolean;
  say(text: string): void;
  warn(text: string): void;
  githubToken(): Promise<string>;
  /** `offer` gives the user's repositories, most recently pushed first. */
  repos(offer: () => Promise<string[]>): Promise<string[]>;
  botToken(): Promise<string>;
  /** Whether heartbeat may poll this bot. */
  mayListen(botName: string): Promise<boolean>;
  chatId(): Promise<string>;
  /** Null follows the machine. */
  timezone(): Promise<string | null>;
  activeHours(): Promise<Hours | null>;
  mayInstall(): Promise<boolean>;
  /** No more questions follow. */
  finish(text: string): void;
}

export function guideWithoutQuestions(terminal: Terminal): Guide {
  const refuse = (problem: string, mend: string) => () => Promise.reject(new UserError(problem, { mend }));
  return {
    canAsk: false,
    say: terminal.print,
    warn: terminal.warn,
    finish: terminal.print,
    githubToken: refuse("There is no GitHub token.", "Set GH_TOKEN, or run: gh auth login"),
    repos: refuse("No repository is named, and there is no terminal to ask in.", "Run: heartbeat init acme/app"),
    botToken: refuse(
      "TELEGRAM_BOT_TOKEN is not set.",
      "Set it to the token that Telegram's @BotFather gives for /newbot.",
    ),
    chatId: refuse(
      "The chat is not known.",
      "Add --chat-id ID. If no other program uses this bot, add --listen instead to get a pairing link.",
    ),
    mayListen: async () => false,
    timezone: async () => null,
    activeHours: async () => null,
    mayInstall: async () => false,
  };
}
