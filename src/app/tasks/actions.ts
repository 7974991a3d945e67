import { QUESTION_MARK, rememberQuestion } from "../../memory/questions.ts";
import { isReassurance } from "../../model/answer.ts";
import { shorten } from "../../system/text.ts";
import { MAX_TEXT_LENGTH } from "../../tasks/file.ts";
import { isEveryBeat } from "../../tasks/slots.ts";
import type { Task } from "../../tasks/types.ts";
import type { Runtime } from "../runtime.ts";

const SIGNS = { send: "⏰ ", ask: QUESTION_MARK, think: "💭 " };

/** The task's own text, or the model's answer. Null where the model has nothing to say. */
export async function textToSend(run: Runtime, task: Task): Promise<string | null> {
  const { model } = run.config;
  if (task.action !== "think" || !model) return task.text;
  const { thinkAbout } = await import("./think.ts");
  return thinkAbout(run, model, task);
}

/** Sends `text` under the task's name, or throws. */
export async function sendTask(run: Runtime, task: Task, text: string): Promise<void> {
  const { channel, secrets } = run;
  const asksForReply = task.action === "ask";
  const isModels = task.action === "think";
  const name = secrets.redact(task.name);
  const messageId = await channel.say({
    text: `${SIGNS[task.action]}${name}\n\n${shorten(secrets.redact(text), MAX_TEXT_LENGTH)}`.trim(),
    // The same words on every beat are no news.
    sound: isModels ? !isReassurance(text) : !isEveryBeat(task.when),
    isTrusted: !isModels,
    asksForReply,
  });
  if (!asksForReply || !channel.chat || messageId === undefined) return;
  rememberQuestion(run.home, { chatId: channel.chat.id, messageId, name, askedAt: run.now(), answeredAt: null });
}
