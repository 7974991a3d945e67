import { join } from "node:path";
import * as z from "zod";
import type { Home } from "../config/home.ts";
import { DAY } from "../system/duration.ts";
import { readState, writeState } from "../system/state.ts";

/** Starts every question, so that a reply to one is known for what it is without any record. */
export const QUESTION_MARK = "❓ ";
const OPEN_FOR = 7 * DAY;
const QUESTIONS_KEPT = 100;

const question = z.object({
  chatId: z.string(),
  messageId: z.number(),
  name: z.string(),
  askedAt: z.number(),
  answeredAt: z.number().nullable(),
});
const questions = z.object({ version: z.literal(1), questions: z.array(question) });

export type Question = z.infer<typeof question>;

/** The questions put to this chat, oldest first. */
export function askedQuestions(home: Home, chatId: string): Question[] {
  return readAll(home).filter((asked) => asked.chatId === chatId);
}

/** Adds a question, or replaces its record. Without one, a plain answer is still saved, under its own day. */
export function rememberQuestion(home: Home, asked: Question): void {
  const others = readAll(home).filter((other) => other.chatId !== asked.chatId || other.messageId !== asked.messageId);
  const all = [...others, asked].sort((one, other) => one.askedAt - other.askedAt);
  try {
    writeState(pathOf(home), { version: 1, questions: all.slice(-QUESTIONS_KEPT) });
  } catch {
    // The beat's message tells of a full or read-only disk.
  }
}

/** A question takes plain messages for a week, or until a day after its first answer. */
export function isOpen({ askedAt, answeredAt }: Question, instant: number): boolean {
  return instant < (answeredAt === null ? askedAt + OPEN_FOR : answeredAt + DAY);
}

function readAll(home: Home): Question[] {
  return readState(pathOf(home), questions)?.questions ?? [];
}

function pathOf(home: Home): string {
  return join(home.state, "questions.json");
}
