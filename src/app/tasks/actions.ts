import { agentFolder } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { QUESTION_MARK, rememberQuestion } from "../../memory/questions.ts";
import { findingForAgent } from "../../report/json.ts";
import { shorten } from "../../system/text.ts";
import { MAX_TEXT_LENGTH, readTaskFile, type Task, type TaskFault, type TaskFile } from "../../tasks/file.ts";
import type { Runtime } from "../runtime.ts";

/** HEARTBEAT.md, with the tasks that this config cannot run among its faults. Throws if it cannot be read. */
export function loadTasks({ home, config }: Pick<Runtime, "home" | "config">): TaskFile {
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
export async function compose(run: Runtime, task: Task): Promise<string | null> {
  const { model } = run.config;
  if (task.action !== "think" || !model) return task.text;
  const [{ think }, { snapshot }] = await Promise.all([import("./think.ts"), import("../snapshot.ts")]);
  const instruction = `Your task, "${task.name}":\n${task.text}`;
  const answer = await think(run, { model, findings: snapshot(run).findings.map(findingForAgent), instruction });
  return answer && shorten(answer, MAX_TEXT_LENGTH);
}

/** Sends `text` under the task's name, or throws. */
export async function say(run: Runtime, task: Task, text: string): Promise<void> {
  const { channel, secrets } = run;
  const asksForReply = task.action === "ask";
  const sign = { send: "⏰ ", ask: QUESTION_MARK, think: "💭 " }[task.action];
  const whole = secrets.redact(`${sign}${task.name}\n\n${text}`.trim());
  const messageId = await channel.say({ text: whole, sound: true, isTrusted: task.action !== "think", asksForReply });
  if (!asksForReply || !channel.chat || messageId === undefined) return;
  const name = secrets.redact(task.name);
  rememberQuestion(run.home, { chatId: channel.chat.id, messageId, name, askedAt: run.now(), answeredAt: null });
}
