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
  async send(message: RichText, { silent, askForReply, replyTo }: SendOptions): Promise<number> {
    const sent = await this.call("sendMessage", {
      ...message,
      message_thread_id: this.topic,
      disable_notification: silent,
      reply_markup: askForReply ? { force_reply: true } : undefined,
      reply_parameters: replyTo ? { message_id: replyTo, allow_sending_without_reply: true } : undefined,
    });
    return sent.message_id;
  }

  async edit(messageId: number, message: RichText): Promise<void> {
    await this.call("editMessageText", { ...message, message_id: messageId }).catch((error: unknown) => {
      if (!(error instanceof TelegramError && /not modified/.test(error.message))) throw error;
    });
  }

  private async call(method: string, parameters: object): Promise<z.infer<typeof sentMessage>> {
    const attempt = () =>
      this.bot.call(
        method,
        { chat_id: this.id, link_preview_options: { is_disabled: true }, ...parameters },
        sentMessage,
      );
    try {
      return await attempt();
    } catch (error) {
      const movedTo = error instanceof TelegramError && error.parameters?.migrate_to_chat_id;
      if (!movedTo) throw error;
      this.id = String(movedTo);
      this.onMove?.(this.id);
      return attempt();
    }
  }
}
