import { inertText, MAX_MESSAGE_LENGTH, plainText } from "../../channels/telegram/text.ts";
import { agentFolder } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { QUESTION_MARK, rememberQuestion } from "../../memory/questions.ts";
import { shorten } from "../../system/text.ts";
import { MAX_TEXT_LENGTH, readTaskFile, type Task, type TaskFault, type TaskFile } from "../../tasks/file.ts";
import type { Connected } from "../runtime.ts";

/** HEARTBEAT.md, with the tasks that this config cannot run among its faults. Throws if it cannot be read. */
export function loadTasks({ home, config }: Pick<Connected, "home" | "config">): TaskFile {
  const file = readTaskFile(agentFolder(home, config));
  const unmet = file.tasks.flatMap((task) => unmetNeed(task, config) ?? []);
  return {
    ...file,
    tasks: file.tasks.filter((task) => !unmetNeed(task, config)),
    faults: [...file.faults, ...unmet].sort((one, other) => one.line - other.line),
  };
}

function unmetNeed({ name, line, action }: Task, config: Config): TaskFault | null {
  if (action === "ask" && !config.telegram.listen) {
    const mend = "Set telegram.listen to true in config.yaml if nothing else reads this bot, or write do: send.";
    return { name, line, problem: "do: ask needs listening, which is off", mend };
  }
  if (action === "think" && !config.model) {
    return { name, line, problem: "do: think needs a model", mend: "Add model: { command: claude } to config.yaml." };
  }
  return null;
}

export function describeFault({ name, line, problem }: Omit<TaskFault, "mend">): string {
  return `HEARTBEAT.md, line ${line}${name ? ` (${name})` : ""}: ${problem}.`;
}

/** What the task has to say: its own text, or the model's answer. Null where the model has nothing to say. */
export async function compose(run: Connected, task: Task): Promise<string | null> {
  const { model } = run.config;
  if (task.action !== "think" || !model) return task.text;
  const [{ think }, { openFindings }] = await Promise.all([import("./think.ts"), import("../snapshot.ts")]);
  const instruction = `Your task, "${task.name}":\n${task.text}`;
  const answer = await think(run, { model, findings: openFindings(run), instruction });
  return answer && shorten(answer, MAX_TEXT_LENGTH);
}

/** Sends `text` under the task's name, or throws. Without Telegram it is printed, like the beat's own report. */
export async function say(run: Connected, task: Task, text: string, print: (text: string) => void): Promise<void> {
  const { chat, secrets } = run;
  const isQuestion = task.action === "ask";
  const sign = { send: "⏰ ", ask: QUESTION_MARK, think: "💭 " }[task.action];
  const whole = shorten(secrets.redact(`${sign}${task.name}\n\n${text}`.trim()), MAX_MESSAGE_LENGTH);
  const message = task.action === "think" ? inertText(whole) : plainText(whole);
  if (!chat) return print(message.text);

  const messageId = await chat.send(message, { silent: false, askForReply: isQuestion });
  if (!isQuestion) return;
  const name = secrets.redact(task.name);
  rememberQuestion(run.home, { chatId: chat.id, messageId, name, askedAt: run.now(), answeredAt: null });
}
