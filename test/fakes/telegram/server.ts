import { isDeepStrictEqual } from "node:util";
import { json, type Reply, type Request } from "../exchange.ts";
import { FakeServer } from "../server.ts";
import { BOT, Chat, type ChatOptions, type SentMessage } from "./chat.ts";
import { badRequest, Refusal } from "./errors.ts";
import { acceptText, type Entity, type Formatted } from "./text.ts";
import { type Poll, UpdateQueue } from "./updates.ts";

interface Parameters extends Poll {
  chat_id?: number | string;
  message_id?: number;
  message_thread_id?: number;
  text?: string;
  entities?: Entity[];
  parse_mode?: string;
  disable_notification?: boolean;
  link_preview_options?: { is_disabled?: boolean };
  reply_markup?: { force_reply?: boolean };
  reply_parameters?: { message_id: number };
}

const LATENCY = 150;

export class FakeTelegram extends FakeServer {
  token = `${BOT.id}:AAHplantedTelegramSecret_0123456789`;
  readonly bot = BOT;
  /** Everything the bot has sent, to any chat, oldest first. */
  readonly messages: SentMessage[] = [];
  readonly updates = new UpdateQueue(this.clock);
  /** While set, `getUpdates` is a conflict. */
  webhookUrl = "";
  private readonly chats = new Map<number, Chat>();
  /** The owner's private chat with the bot. */
  readonly chat = this.addChat({ id: 4242 });

  private readonly methods: Record<string, (parameters: Parameters) => unknown> = {
    getme: () => ({ ...BOT, can_join_groups: true, can_read_all_group_messages: false }),
    getchat: (parameters) => this.findChat(parameters).describe(),
    getwebhookinfo: () => this.webhookInfo(),
    getupdates: (parameters) => this.getUpdates(parameters),
    sendmessage: (parameters) => this.sendMessage(parameters),
    editmessagetext: (parameters) => this.editMessageText(parameters),
  };

  get lastMessage(): SentMessage {
    const last = this.messages.at(-1);
    if (!last) throw new Error("The bot has sent no message");
    return last;
  }

  /** A negative id makes a group. */
  addChat(options: ChatOptions): Chat {
    const chat = new Chat(options, this.updates, this.clock);
    this.chats.set(chat.id, chat);
    return chat;
  }

  /** Turns a group into a supergroup, which has a new id. */
  migrate(group: Chat): Chat {
    group.migratedTo = group.id - 1_000_000_000_000;
    return this.addChat({ id: group.migratedTo, type: "supergroup", title: group.title });
  }

  protected async respond(request: Request): Promise<Reply> {
    try {
      const result = await this.methodFor(request.path)(readParameters(request));
      return { ...json(200, { ok: true, result }), latency: LATENCY };
    } catch (error) {
      if (error instanceof Refusal) return { ...error.reply, latency: LATENCY };
      throw error;
    }
  }

  private methodFor(path: string): (parameters: Parameters) => unknown {
    const [, token, name = ""] = /^\/bot(\d+:[\w-]+)\/(\w+)$/.exec(path) ?? [];
    if (token && token !== this.token) throw new Refusal(401, "Unauthorized");
    const method = this.methods[name.toLowerCase()];
    if (!method) throw new Refusal(404, "Not Found");
    return method;
  }

  private findChat({ chat_id }: Parameters): Chat {
    if (!chat_id) throw badRequest("chat_id is empty");
    const chat = this.chats.get(Number(chat_id));
    if (!chat) throw badRequest("chat not found");
    if (chat.migratedTo) {
      throw badRequest("group chat was upgraded to a supergroup chat", { migrate_to_chat_id: chat.migratedTo });
    }
    return chat;
  }

  private writableChat(parameters: Parameters): Chat {
    const chat = this.findChat(parameters);
    if (!chat.blocked) return chat;
    const reason = chat.type === "private" ? "blocked by the user" : `kicked from the ${chat.type} chat`;
    throw new Refusal(403, `Forbidden: bot was ${reason}`);
  }

  private sendMessage(parameters: Parameters): object {
    const chat = this.writableChat(parameters);
    const topic = parameters.message_thread_id;
    if (topic !== undefined && !chat.topics.includes(topic)) throw badRequest("message thread not found");
    if (chat.type === "channel" && parameters.reply_markup?.force_reply) throw badRequest("inline keyboard expected");
    const message: SentMessage = {
      ...formatted(parameters),
      id: chat.nextMessageId(),
      chatId: chat.id,
      at: this.clock.now(),
      topic,
      silent: parameters.disable_notification === true,
      forceReply: parameters.reply_markup?.force_reply === true,
      linkPreview: parameters.link_preview_options?.is_disabled !== true,
      replyTo: parameters.reply_parameters?.message_id,
      edits: [],
      deleted: false,
    };
    this.messages.push(message);
    return chat.describeSent(message);
  }

  private editMessageText(parameters: Parameters): object {
    const chat = this.writableChat(parameters);
    const message = this.messages.find(({ chatId, id }) => chatId === chat.id && id === parameters.message_id);
    if (!message || message.deleted) throw badRequest("message to edit not found");
    if (message.forceReply) throw badRequest("message can't be edited");
    const next = formatted(parameters);
    if (next.text === message.text && isDeepStrictEqual(next.entities, message.entities)) {
      throw badRequest("message is not modified: specified new message content and reply markup are exactly the same");
    }
    message.edits.push(message.text);
    return chat.describeSent(Object.assign(message, next));
  }

  private getUpdates(poll: Poll): Promise<unknown> {
    if (!this.webhookUrl) return this.updates.poll(poll);
    throw new Refusal(409, "Conflict: can't use getUpdates method while webhook is active");
  }

  private webhookInfo(): object {
    return { url: this.webhookUrl, has_custom_certificate: false, pending_update_count: this.updates.pending.length };
  }
}

function formatted({ text = "", entities = [], parse_mode }: Parameters): Formatted {
  if (parse_mode) throw badRequest("can't parse entities: this fake takes entities, not a parse_mode");
  return acceptText(text, entities);
}

function readParameters({ headers, body, query }: Request): Parameters {
  try {
    if (body && headers["content-type"]?.includes("json")) return JSON.parse(body);
    const fields = [...query, ...new URLSearchParams(body)];
    return Object.fromEntries(fields.map(([name, value]) => [name, name === "text" ? value : JSON.parse(value)]));
  } catch {
    throw badRequest("can't parse JSON object");
  }
}
