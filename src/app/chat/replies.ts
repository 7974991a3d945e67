import type { Chat } from "../../channels/telegram/chat.ts";
import type { IncomingMessage } from "../../channels/telegram/updates.ts";
import { agentFolder } from "../../config/load.ts";
import type { Notice } from "../../ledger/types.ts";
import { saveReply } from "../../memory/journal.ts";
import { askedQuestions, isOpen, QUESTION_MARK, type Question, rememberQuestion } from "../../memory/questions.ts";
import { DAY } from "../../system/duration.ts";
import type { Runtime } from "../runtime.ts";

/** The question that a message replies to; else, in a private chat, the last one before it while that is open. */
export function findQuestion(
  { home }: Runtime,
  { chatId, id, sentAt, replyTo }: IncomingMessage,
  { botId, isPrivate }: { botId: number; isPrivate: boolean },
): Question | null {
  const asked = askedQuestions(home, chatId);
  // A post in a channel names no sender.
  if (replyTo && (replyTo.senderId ?? botId) === botId && replyTo.text.startsWith(QUESTION_MARK)) {
    const [name = ""] = replyTo.text.slice(QUESTION_MARK.length).split("\n");
    const answeredAt = asked.find(({ messageId }) => messageId === replyTo.id)?.answeredAt ?? null;
    return { chatId, messageId: replyTo.id, name, askedAt: replyTo.sentAt, answeredAt };
  }
  const last = asked.findLast(({ messageId }) => messageId < id);
  return isPrivate && last && isOpen(last, sentAt) ? last : null;
}

/** Saves a message in the journal, and gives the answer to it. Throws where it could not be written. */
export function keepReply(
  { home, config }: Runtime,
  message: IncomingMessage,
  question: Question | null,
  isPrivate: boolean,
): string | null {
  if (!message.text) return message.hasAttachment ? "That was not saved: only text is saved." : null;
  const reply = { ...message, question, author: isPrivate ? null : message.sender };
  const day = saveReply(agentFolder(home, config), reply, config.timezone);
  if (question?.answeredAt === null) rememberQuestion(home, { ...question, answeredAt: message.sentAt });
  const saved = `Saved to the journal of ${day}`;
  return message.hasAttachment ? `${saved}, without the attachment: only text is saved.` : `${saved}.`;
}

/** Telegram drops what nobody has fetched for a day. */
export function expiryNotices({ home, now }: Runtime, chat: Chat, listenedAt: number | null): Notice[] {
  const last = askedQuestions(home, chat.id).at(-1);
  if (!last || last.answeredAt !== null) return [];
  const unheardSince = Math.max(listenedAt ?? 0, last.askedAt);
  if (now() - unheardSince <= DAY || !isOpen(last, unheardSince)) return [];
  const text = `Replies to "${last.name}" may have expired: Telegram keeps them for 24 hours, and no beat read them in time. If you answered and it was not acknowledged, send it again.`;
  return [{ text, lasting: false }];
}
