import { loadConfig } from "../../config/load.ts";
import { UserError } from "../../system/errors.ts";
import { oneLine, shorten, someOf } from "../../system/text.ts";
import { isSameName } from "../../tasks/file.ts";
import type { Task, TaskFile } from "../../tasks/types.ts";
import type { Context } from "../context.ts";
import { withRuntime } from "../runtime.ts";
import { sendTask, textToSend } from "./actions.ts";
import { describeFault, loadTasks } from "./load.ts";

export interface TaskRun {
  name: string;
  /** `noted`: no channel is set up, so the observer got the text. `nothing`: the model had nothing to say. */
  outcome: "sent" | "noted" | "nothing";
}

/** Runs one task now, whatever the hour. Its slots stay as they are. */
export async function runTask(context: Context, typedName: string): Promise<TaskRun> {
  const config = loadConfig(context.home);
  const task = findTask(loadTasks({ home: context.home, config }), oneLine(typedName));
  return withRuntime(context, config, async (run) => {
    const text = await textToSend(run, task);
    if (text === null) return { name: task.name, outcome: "nothing" };
    await sendTask(run, task, text);
    return { name: task.name, outcome: run.channel.name === "terminal" ? "noted" : "sent" };
  });
}

function findTask({ tasks, faults, hints }: TaskFile, name: string): Task {
  const task = tasks.find((candidate) => isSameName(candidate.name, name));
  if (task) return task;
  const fault = [...faults, ...hints].find((candidate) => candidate.name && isSameName(candidate.name, name));
  if (fault) throw new UserError(describeFault(fault), { mend: fault.mend });
  const names = tasks.map((candidate) => `"${candidate.name}"`);
  throw new UserError(`No task is called "${shorten(name, 80)}".`, {
    mend: names.length > 0 ? `There are ${someOf(names, 10)}.` : "To see why there is none: heartbeat tasks list",
  });
}
