import type { Shell as Context } from "../../cli/shell.ts";
import { loadConfig } from "../../config/load.ts";
import { UserError } from "../../system/errors.ts";
import { oneLine, shorten, someOf } from "../../system/text.ts";
import { isSameName, type Task, type TaskFile } from "../../tasks/file.ts";
import { withRuntime } from "../runtime.ts";
import { compose, describeFault, loadTasks, say } from "./actions.ts";

/** Runs one task now, whatever the hour. Its slots stay as they are. */
export async function runTask(context: Context, typedName: string): Promise<void> {
  const { home, terminal } = context;
  const config = loadConfig(home);
  const task = findTask(loadTasks({ home, config }), oneLine(typedName));
  await withRuntime({ ...context, observer: { ...context.observer, note: terminal.print } }, config, async (run) => {
    const text = await compose(run, task);
    if (text === null) return terminal.print("The model had nothing to say (HEARTBEAT_OK), so nothing was sent.");
    await say(run, task, text);
    if (run.channel.name !== "terminal") terminal.print(`Sent "${task.name}".`);
    else terminal.warn("Telegram is not set up, so nothing was sent. Set it up with: heartbeat init");
  });
}

function findTask({ tasks, faults }: TaskFile, name: string): Task {
  const task = tasks.find((candidate) => isSameName(candidate.name, name));
  if (task) return task;
  const fault = faults.find((candidate) => candidate.name && isSameName(candidate.name, name));
  if (fault) throw new UserError(describeFault(fault), { mend: fault.mend });
  const names = tasks.map((candidate) => `"${candidate.name}"`);
  throw new UserError(`No task is called "${shorten(name, 80)}".`, {
    mend: names.length > 0 ? `There are ${someOf(names, 10)}.` : "To see why there is none: heartbeat tasks list",
  });
}
