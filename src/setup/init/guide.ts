import { ChannelError } from "../../channels/retry.ts";
import type { Service } from "../../channels/webhook/types.ts";
import { UserError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import type { Hours } from "../../system/time.ts";
import type { Voice } from "../voice.ts";

/** The user's side of `init`: prompts in a terminal, and otherwise defaults and refusals. */
export interface Guide extends Voice {
  /** Whether a question can be asked again after a wrong answer. */
  canAsk: boolean;
  githubToken(): Promise<string>;
  /** `offer` gives the user's repositories, most recently pushed first. */
  repos(offer: () => Promise<string[]>): Promise<string[]>;
  botToken(): Promise<string>;
  /** Whether heartbeat may poll this bot. */
  mayListen(botName: string): Promise<boolean>;
  chatId(): Promise<string>;
  address(service: Service): Promise<string>;
  /** Null follows the machine. */
  timezone(): Promise<string | null>;
  activeHours(): Promise<Hours | null>;
  /** Whether to look for news every minute. */
  wantsPulse(): Promise<boolean>;
  mayInstall(): Promise<boolean>;
  /** No more questions follow. */
  finish(text: string): void;
}

export function guideWithoutQuestions(voice: Voice): Guide {
  const refuse = (problem: string, mend: string) => () => Promise.reject(new UserError(problem, { mend }));
  return {
    canAsk: false,
    ...voice,
    finish: voice.say,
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
    address: ({ variable, advice }) => refuse(`${variable} is not set.`, `Set it to the address. ${advice}`)(),
    mayListen: async () => false,
    timezone: async () => null,
    activeHours: async () => null,
    wantsPulse: async () => false,
    mayInstall: async () => false,
  };
}

/** Asks again, where the guide can, for as long as the service refuses what was typed. */
export async function untilAccepted<T>(guide: Guide, attempt: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ChannelError && guide.canAsk)) throw error;
      guide.warn(oneLine(error.message));
    }
  }
}
