import { Bot } from "../../channels/telegram/bot.ts";
import { Chat } from "../../channels/telegram/chat.ts";
import { botName } from "../../channels/telegram/pairing.ts";
import { type ChatSettings, chatSettings } from "../../channels/telegram/settings.ts";
import { inertText } from "../../channels/telegram/text.ts";
import { fetchUpdates, type IncomingMessage } from "../../channels/telegram/updates.ts";
import type { Notice } from "../../ledger/types.ts";
import { SECOND } from "../../system/duration.ts";
import { explain } from "../../system/errors.ts";
import { anySignal } from "../../system/signals.ts";
import type { Runtime } from "../runtime.ts";
import { answerBlocker } from "./answers.ts";
import { isKnown, obey, readCommand, UNKNOWN_COMMAND, viewRequest } from "./commands.ts";
import { Handled } from "./handled.ts";
import { expiryNotices, findQuestion, keepReply } from "./replies.ts";
import type { ViewRequest } from "./views.ts";

/** The beat's message waits for listening, so no request may take long, and a long queue is left for the next beat. */
const REQUEST_TIMEOUT = 6 * SECOND;
const TIME_FOR_PAGES = 10 * SECOND;

export interface Heard {
  notices: Notice[];
  requests: ViewRequest[];
}

/** Applies what the chat has said since the last beat. Never throws: a fault is a notice. */
export async function listen(run: Runtime, chat: Chat): Promise<Heard> {
  const requests: ViewRequest[] = [];
  try {
    const settings = chatSettings(run.secrets);
    return { notices: settings ? await new Listener(run, chat, settings, requests).listen() : [], requests };
  } catch (error) {
    return {
      notices: [{ text: `Replies and commands could not be read: ${explain(error)}`, lasting: true }],
      requests,
    };
  }
}

class Listener {
  private readonly handled: Handled;
  private name: Promise<string> | undefined;

  constructor(
    private readonly run: Runtime,
    private readonly chat: Chat,
    private readonly settings: ChatSettings,
    private readonly requests: ViewRequest[],
  ) {
    this.handled = new Handled(run.home);
  }

  async listen(): Promise<Notice[]> {
    const expired = expiryNotices(this.run, this.chat, this.handled.listenedAt);
    const fault = await this.readPages();
    await this.sendAnswers(fault === null);
    return fault ? [{ text: fault, lasting: true }] : expired;
  }

  /** Confirms only what is on disk. Gives the reason why an update has to wait, if one does. */
  private async readPages(): Promise<string | null> {
    const started = performance.now();
    // A short page need not be the last: Telegram gives one update at a time to a bot that has just asked.
    let updates = await fetchUpdates(this.bot());
    while (updates.length > 0 && performance.now() - started < TIME_FOR_PAGES) {
      const faults: (string | null)[] = [];
      for (const { message } of updates) faults.push(message && (await this.take(message)));
      const waiting = faults.findIndex((fault) => fault !== null);
      const lastDone = waiting < 0 ? updates.at(-1) : updates[waiting - 1];
      if (lastDone) updates = await fetchUpdates(this.bot(), { after: lastDone });
      if (waiting >= 0) return `A message of yours waits, for a day at most, until it can be saved: ${faults[waiting]}`;
    }
    if (updates.length === 0) this.handled.caughtUp(this.run.now());
    return null;
  }

  /** Gives the reason why the message could not take effect, or null. Those behind it still do. */
  private async take(message: IncomingMessage): Promise<string | null> {
    if (!this.isOurs(message) || this.handled.has(message)) return null;
    try {
      const answer = await this.apply(message);
      this.handled.add(message, answer && this.run.secrets.redact(answer));
      return null;
    } catch (error) {
      return explain(error);
    }
  }

  private isOurs({ chatId, chatHandle }: IncomingMessage): boolean {
    const ours = [this.settings.chatId, this.chat.id, this.handled.newIdOf(this.chat.id)];
    return ours.some((id) => id && (id === chatId || id.toLowerCase() === chatHandle?.toLowerCase()));
  }

  /** Gives the answer, if the message deserves one. Each effect is safe to repeat after a kill. */
  private async apply(message: IncomingMessage): Promise<string | null> {
    const { isPrivate } = this.chat;
    const command = readCommand(message.text);
    if (command?.addressee && command.addressee !== (await this.ownName())) return null;
    const request = command && !message.editedAt && viewRequest(command);
    if (request) {
      this.requests.push(request);
      return null;
    }
    if (command && isKnown(command)) return obey(this.run, command, message, isPrivate);

    const isToUs = message.replyTo?.senderId === this.chat.bot.id && command?.rest !== "";
    const toAgent = isToUs ? await answerBlocker(this.run, message, isPrivate) : null;
    if (toAgent) return toAgent;

    const question = findQuestion(this.run, message, { botId: this.chat.bot.id, isPrivate });
    const isReply = question !== null && question.messageId === message.replyTo?.id;
    // An answer may start like a command: "/api is done".
    const isAnswer = isReply || (question !== null && Boolean(command?.rest));
    // In a group, a bare command that we do not know is some other bot's.
    if (command && !isAnswer) return isPrivate || command.addressee ? UNKNOWN_COMMAND : null;
    return isPrivate || isReply ? keepReply(this.run, message, question, isPrivate) : null;
  }

  private async ownName(): Promise<string> {
    this.name ??= botName(this.bot());
    return (await this.name).toLowerCase();
  }

  /** One silent message for all, since a chat takes about one a second. What is not sent waits for the next beat. */
  private async sendAnswers(allConfirmed: boolean): Promise<void> {
    const text = this.handled.answersToSend(allConfirmed);
    if (!text) return;
    const chat = new Chat(this.bot(), this.chat.id, this.run.config.telegram.topic);
    try {
      await chat.send(inertText(text), { silent: true });
      this.handled.answered();
    } catch {
      // The beat's own delivery tells why Telegram cannot be reached.
    }
  }

  private bot(): Bot {
    const { http, signal } = this.run;
    return new Bot(http, this.settings, anySignal(signal, AbortSignal.timeout(REQUEST_TIMEOUT)));
  }
}
