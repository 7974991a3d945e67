import type { MessageEntity } from "@grammyjs/types";
import { printable } from "../../system/text.ts";

export const MAX_MESSAGE_LENGTH = 4096;

/** Plain text with entities needs no escaping, so no title can break or change a message. */
export interface RichText {
  text: string;
  entities: MessageEntity[];
}

/** What Telegram would turn into a link, mention, hashtag, command or phone number by itself. */
const ACTIVE_WORD = /@[\p{L}\w]|(?<![\p{L}\w])\/\w|\$[A-Z]|#\d*[\p{L}_]|\S[.。]\p{L}{2}|\d\.\d+\.\d|\+\d/u;

/** The stretches of `text` that stay plain only under a `code` entity. */
export function activeWords(text: string): { offset: number; length: number }[] {
  return [...text.matchAll(/\S+/g)]
    .filter(([word]) => ACTIVE_WORD.test(word))
    .map((match) => ({ offset: match.index, length: match[0].length }));
}

/** Text from a model or another stranger, at most one message long, in which nothing can be tapped. */
export function inertText(untrusted: string): RichText {
  const text = printable(untrusted);
  const words = activeWords(text);
  // Telegram drops entities past the hundredth, so a text with that many is covered whole.
  const covered = words.length > 90 ? [{ offset: 0, length: text.length }] : words;
  return { text, entities: covered.map((word) => ({ type: "code", ...word })) };
}

/** The user's own or our own text, as it is. */
export function plainText(text: string): RichText {
  return { text: printable(text), entities: [] };
}
