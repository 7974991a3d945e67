import * as z from "zod";
import { SECOND } from "../../system/duration.ts";
import type { Bot } from "./bot.ts";

/** Telegram hands out no more at once, and shows the rest only when these are confirmed. */
export const UPDATES_PER_PAGE = 100;
/** A longer wait would run into the request's own timeout. */
const LONGEST_WAIT_SECONDS = 8;
/** Telegram remembers the last list that any program gave it, so every poll gives its own. */
const WANTED = ["message", "edited_message", "channel_post"];
const ATTACHMENTS = `animation audio checklist contact dice document game location paid_media photo poll rich_message
  sticker story video video_note voice`.split(/\s+/);

const seconds = z.number().min(0).max(1e11);
const names = z.object({ first_name: z.string(), username: z.string(), title: z.string() }).partial();

const message = z.looseObject({
  message_id: z.number(),
  date: seconds,
  edit_date: seconds.optional(),
  chat: names.extend({ id: z.number() }),
  from: names.optional(),
  text: z.string().optional(),
  caption: z.string().optional(),
  is_topic_message: z.boolean().optional(),
  message_thread_id: z.number().optional(),
  migrate_to_chat_id: z.number().optional(),
  reply_to_message: z
    .object({
      message_id: z.number(),
      date: seconds,
      from: z.object({ id: z.number() }).optional(),
      text: z.string().optional(),
    })
    .optional(),
});

// An update of an unknown shape must still be confirmed, or it would stand in the way of those behind it.
const optionalMessage = message.optional().catch(undefined);
const page = z.array(
  z.object({
    update_id: z.number(),
    message: optionalMessage,
    edited_message: optionalMessage,
    channel_post: optionalMessage,
  }),
);

/** Times are in milliseconds. Every name and text is a stranger's. */
export interface IncomingMessage {
  id: number;
  /** Names this message for good, edited or not. Its time is part of it, because a new bot counts ids from 1 again. */
  key: string;
  chatId: string;
  /** A group's title, or the person's name. */
  chatName: string;
  /** The chat's public `@name`. */
  chatHandle: string | null;
  topic: number | null;
  sender: string;
  sentAt: number;
  editedAt: number | null;
  /** The text, or an attachment's caption; empty if there is neither. */
  text: string;
  hasAttachment: boolean;
  replyTo: { id: number; sentAt: number; senderId: number | null; text: string } | null;
  /** The chat's new id, in the last message of a group that became a supergroup. */
  movedTo: string | null;
}

export interface Update {
  /** Good for confirming only: Telegram's numbering starts anew after an idle week. */
  id: number;
  message: IncomingMessage | null;
}

interface Poll {
  waitSeconds?: number;
  after?: Update;
}

/** The oldest unconfirmed updates, which come again until they are confirmed. `after` confirms those up to it. */
export async function fetchUpdates(bot: Bot, { waitSeconds = 0, after }: Poll = {}): Promise<Update[]> {
  const timeout = Math.min(waitSeconds, LONGEST_WAIT_SECONDS);
  const updates = await bot.call(
    "getUpdates",
    { offset: after && after.id + 1, timeout, allowed_updates: WANTED },
    page,
  );
  return updates.map((update) => {
    const content = update.message ?? update.edited_message ?? update.channel_post;
    return { id: update.update_id, message: content ? plainMessage(content) : null };
  });
}

/** Makes Telegram forget `last` and every update before it. */
export async function confirmUpdates(bot: Bot, last: Update): Promise<void> {
  await fetchUpdates(bot, { after: last });
}

function plainMessage(raw: z.infer<typeof message>): IncomingMessage {
  const replied = raw.reply_to_message;
  return {
    id: raw.message_id,
    key: `${raw.chat.id}/${raw.message_id}/${raw.date}`,
    chatId: String(raw.chat.id),
    chatName: nameOf(raw.chat),
    chatHandle: raw.chat.username ? `@${raw.chat.username}` : null,
    topic: (raw.is_topic_message && raw.message_thread_id) || null,
    sender: nameOf(raw.from ?? raw.chat),
    sentAt: raw.date * SECOND,
    editedAt: raw.edit_date ? raw.edit_date * SECOND : null,
    text: raw.text ?? raw.caption ?? "",
    // A reply without text is of some kind that Telegram has added since.
    hasAttachment:
      ATTACHMENTS.some((kind) => kind in raw) || (replied !== undefined && !raw.text && !raw.is_topic_message),
    replyTo: replied
      ? {
          id: replied.message_id,
          sentAt: replied.date * SECOND,
          senderId: replied.from?.id ?? null,
          text: replied.text ?? "",
        }
      : null,
    movedTo: raw.migrate_to_chat_id ? String(raw.migrate_to_chat_id) : null,
  };
}

function nameOf({ title, first_name, username }: z.infer<typeof names>): string {
  return title ?? first_name ?? username ?? "someone";
}
