import * as z from "zod";
import { type Bot, TelegramError } from "./bot.ts";
import type { RichText } from "./text.ts";

const sentMessage = z.object({ message_id: z.number() });

export interface SendOptions {
  silent: boolean;
  /** Opens the reply box, whose answer reaches the bot even in a group's privacy mode. */
  askForReply?: boolean;
  replyTo?: number;
}

/** The one chat that heartbeat writes to. Every method throws a TelegramError unless Telegram confirms. */
export class Chat {
  constructor(
    readonly bot: Bot,
    /** Changes when a group becomes a supergroup; `onMove` is told. */
    public id: string,
    private readonly topic?: number,
    private readonly onMove?: (id: string) => void,
  ) {}

  /** Only a chat with one person has a positive id. */
  get isPrivate(): boolean {
    return /^\d/.test(this.id);
  }

  /** Message ids mean something only for one bot in one chat. */
  get address(): string {
    return `${this.bot.id}/${this.id}`;
  }

  /** Gives the id of the message. */
  async send(message: RichText, options: SendOptions): Promise<number> {
    const { silent, askForReply, replyTo } = options;
    const parameters = {
      ...message,
      message_thread_id: this.topic,
      reply_markup: askForReply ? { force_reply: true } : undefined,
      reply_parameters: replyTo ? { message_id: replyTo, allow_sending_without_reply: true } : undefined,
    };
    try {
      return (await this.write(parameters, (all) => this.bot.sendMessage(all, !silent, sentMessage))).message_id;
    } catch (error) {
      // A channel has no reply box, and its id looks like a group's: only the refusal tells them apart.
      if (!(askForReply && error instanceof TelegramError && error.status === 400)) throw error;
      return this.send(message, { ...options, askForReply: false });
    }
  }

  async edit(messageId: number, message: RichText): Promise<void> {
    try {
      await this.write({ ...message, message_id: messageId }, (all) =>
        this.bot.call("editMessageText", all, sentMessage),
      );
    } catch (error) {
      if (!(error instanceof TelegramError && /not modified/.test(error.message))) throw error;
    }
  }

  private async write<T>(parameters: object, call: (parameters: object) => Promise<T>): Promise<T> {
    const attempt = () => call({ chat_id: this.id, link_preview_options: { is_disabled: true }, ...parameters });
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof TelegramError && error.movedTo)) throw error;
      this.id = String(error.movedTo);
      this.onMove?.(this.id);
      return attempt();
    }
  }
}
