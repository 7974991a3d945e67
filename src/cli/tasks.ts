import type { Command } from "commander";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";

export function addTasks(program: Command, context: Shell): void {
  const tasks = program
    .command("tasks")
    .description("see and try the scheduled tasks in HEARTBEAT.md")
    .addHelpText("after", examples("heartbeat tasks list", 'heartbeat tasks run "Evening reflection"'));

  tasks
    .command("list")
    .description("show each task and when it will run next")
    .option("--json", "print an array")
    .addHelpText("after", examples("heartbeat tasks list", "heartbeat tasks list --json"))
    .action(async (options: { json?: boolean }) => {
      const { printTasks } = await import("./present/tasks.ts");
      printTasks(context, options);
    });

  tasks
    .command("run")
    .description("run one task now, without changing its schedule")
    .argument("<name...>", "the name of the task, in any letter case")
    .addHelpText("after", examples('heartbeat tasks run "Evening reflection"'))
    .action(async (words: string[]) => {
      const { printTaskRun } = await import("./present/tasks.ts");
      await printTaskRun(context, words.join(" "));
    });
}
