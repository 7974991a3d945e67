import { agentFolder } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { byLine, readTaskFile } from "../../tasks/file.ts";
import type { Task, TaskFault, TaskFile } from "../../tasks/types.ts";
import type { Runtime } from "../runtime.ts";

/** HEARTBEAT.md, with the tasks that this config cannot run among its faults. Throws if it cannot be read. */
export function loadTasks({ home, config }: Pick<Runtime, "home" | "config">): TaskFile {
  const file = readTaskFile(agentFolder(home, config));
  const unmet = file.tasks.flatMap((task) => unmetNeed(task, config) ?? []);
  return {
    ...file,
    tasks: file.tasks.filter((task) => !unmetNeed(task, config)),
    faults: [...file.faults, ...unmet].sort(byLine),
  };
}

export function describeFault({ name, line, problem }: Omit<TaskFault, "mend">): string {
  return `HEARTBEAT.md, line ${line}${name ? ` (${name})` : ""}: ${problem}.`;
}

function unmetNeed({ name, line, action }: Task, config: Config): TaskFault | null {
  if (action === "ask" && config.channel !== "telegram") {
    const problem = `do: ask needs a Telegram chat, since replies on ${config.channel} cannot be read`;
    return { name, line, problem, mend: "Write do: send." };
  }
  if (action === "ask" && !config.telegram.listen) {
    const mend = "Set telegram.listen to true in config.yaml if nothing else reads this bot, or write do: send.";
    return { name, line, problem: "do: ask needs listening, which is off", mend };
  }
  if (action === "think" && !config.model) {
    return {
      name,
      line,
      problem: "a think task needs a model",
      mend: "Add model: { command: claude } to config.yaml.",
    };
  }
  return null;
}
