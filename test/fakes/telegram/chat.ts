import { type Clock, SECOND } from "../clock.ts";
import { autoLinks, type Formatted } from "./text.ts";
import type { UpdateQueue } from "./updates.ts";

export const BOT = { id: 123456789, is_bot: true, first_name: "Heartbeat", username: "acme_heartbeat_bot" };

export interface ChatOptions {
  id: number;
  type?: "private" | "group" | "supergroup" | "channel";
  title?: string;
  topics?: number[];
}

/** A message from the bot, as the user sees it now. */
export interface SentMessage extends Formatted {
  id: number;
  chatId: number;
  at: number;
  topic: number | undefined;
  silent: boolean;
  forceReply: boolean;
  linkPreview: boolean;
  replyTo: number | undefined;
  /** Its earlier texts, oldest first. */
  edits: string[];
  deleted: boolean;
}

export interface Saying {
  replyTo?: SentMessage;
  from?: { id: number; first_name: string; username?: string };
  topic?: number;
}

/** One chat, and the user who types in it. */
export class Chat {
  readonly id: number;
  readonly type: string;
  readonly title: string;
  readonly topics: number[];
  /** The user blocked the bot, or removed it from the group. */
  blocked = false;
  migratedTo: number | undefined;
  private lastMessageId = 0;
  private readonly posted = new Map<number, object>();

  constructor(
    { id, type = id < 0 ? "group" : "private", title = "Agents", topics = [] }: ChatOptions,
    private readonly updates: UpdateQueue,
    private readonly clock: Clock,
  ) {
    this.id = id;
    this.type = type;
    this.title = title;
    this.topics = topics;
  }

  /** Each of these returns the new message's id. */
  say(text: string, saying: Saying = {}): number {
    const [command] = autoLinks({ text, entities: [] }).filter((link) => link[0] === "/" && text.startsWith(link));
    const entities = command ? [{ type: "bot_command", offset: 0, length: command.length }] : undefined;
    return this.post({ text, entities }, saying);
  }

  sendVoice(saying: Saying = {}): number {
    return this.post({ voice: { file_id: "voice", file_unique_id: "voice", duration: 4 } }, saying);
  }

  sendPhoto(saying: Saying & { caption?: string } = {}): number {
    const photo = [{ file_id: "photo", file_unique_id: "photo", width: 90, height: 60 }];
    return this.post({ photo, caption: saying.caption }, saying);
  }

  editOwnMessage(id: number, text: string): void {
    const edit = { text, edit_date: Math.floor(this.clock.now() / SECOND) };
    this.updates.add("edited_message", { ...this.posted.get(id), ...edit });
  }

  nextMessageId(): number {
    return ++this.lastMessageId;
  }

  describe(): object {
    const { id, type, title } = this;
    if (type === "private") return { id, type, first_name: "Owner", username: "owner" };
    return { id, type, title, is_forum: this.topics.length > 0 || undefined };
  }

  describeSent({ id, at, topic, text, entities }: SentMessage): object {
    return { ...this.envelope(id, at, topic), from: BOT, text, entities: entities.length > 0 ? entities : undefined };
  }

  private post(content: Record<string, unknown>, saying: Saying): number {
    const id = this.nextMessageId();
    const { replyTo, topic = replyTo?.topic } = saying;
    // In a group, privacy mode hides all but commands and replies to the bot.
    if (this.type !== "private" && !replyTo && !content.entities) return id;
    const message = {
      ...this.envelope(id, this.clock.now(), topic),
      from: this.sender(saying),
      reply_to_message: replyTo && this.describeSent(replyTo),
      ...content,
    };
    this.posted.set(id, message);
    this.updates.add("message", message);
    return id;
  }

  private sender({ from }: Saying): object {
    return { is_bot: false, ...(from ?? { id: this.id > 0 ? this.id : 4242, first_name: "Owner", username: "owner" }) };
  }

  private envelope(id: number, at: number, topic?: number): object {
    const thread = topic === undefined ? {} : { message_thread_id: topic, is_topic_message: true };
    return { message_id: id, date: Math.floor(at / SECOND), chat: this.describe(), ...thread };
  }
}
