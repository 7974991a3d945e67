import { join } from "node:path";
import * as z from "zod";
import { MAX_MESSAGE_LENGTH } from "../../channels/telegram/text.ts";
import { type IncomingMessage, UPDATES_PER_PAGE } from "../../channels/telegram/updates.ts";
import type { Home } from "../../config/home.ts";
import { readState, writeState } from "../../system/state.ts";
import { shorten } from "../../system/text.ts";

const ANSWERS_KEPT = 50;

const stored = z.object({
  version: z.literal(1),
  listenedAt: z.number().nullable(),
  handled: z.array(z.string()),
  answers: z.array(z.object({ text: z.string(), times: z.number() })),
  moved: z.object({ from: z.string(), to: z.string() }).nullable(),
});

/** What listening remembers between beats. It goes on without, where the disk is full or read-only. */
export class Handled {
  private readonly path: string;
  private readonly state: z.infer<typeof stored>;

  constructor(home: Home) {
    this.path = join(home.state, "inbox.json");
    this.state = readState(this.path, stored) ?? {
      version: 1,
      listenedAt: null,
      handled: [],
      answers: [],
      moved: null,
    };
    // Answers that could not be struck off would be sent on every beat.
    if (this.state.answers.length > 0 && !this.save()) this.state.answers = [];
  }

  get listenedAt(): number | null {
    return this.state.listenedAt;
  }

  /** A group that became a supergroup is heard under its new id before any delivery has learned it. */
  newIdOf(chatId: string): string | null {
    return this.state.moved?.from === chatId ? this.state.moved.to : null;
  }

  has(message: IncomingMessage): boolean {
    return this.state.handled.includes(versionOf(message));
  }

  add(message: IncomingMessage, answer: string | null): void {
    const { state } = this;
    // No more than one page is ever handled and unconfirmed.
    state.handled = [...state.handled, versionOf(message)].slice(-2 * UPDATES_PER_PAGE);
    if (message.movedTo) state.moved = { from: message.chatId, to: message.movedTo };
    if (answer) {
      const times = (state.answers.find(({ text }) => text === answer)?.times ?? 0) + 1;
      const others = state.answers.filter(({ text }) => text !== answer);
      state.answers = [...others, { text: answer, times }].slice(-ANSWERS_KEPT);
    }
    this.save();
  }

  caughtUp(now: number): void {
    this.state.listenedAt = now;
    this.save();
  }

  /** Empty where there are none, or where the same messages will come again and nothing can be remembered of them. */
  answersToSend(allConfirmed: boolean): string {
    if (!allConfirmed && !this.save()) return "";
    const lines = this.state.answers.map(({ text, times }) => (times > 1 ? `${text} (${times} messages)` : text));
    return shorten(lines.join("\n"), MAX_MESSAGE_LENGTH);
  }

  answered(): void {
    this.state.answers = [];
    this.save();
  }

  private save(): boolean {
    try {
      writeState(this.path, this.state);
      return true;
    } catch {
      return false;
    }
  }
}

function versionOf({ key, editedAt }: IncomingMessage): string {
  return editedAt ? `${key}/${editedAt}` : key;
}
