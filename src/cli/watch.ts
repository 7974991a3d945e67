import type { Command } from "commander";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";

export function addWatch(program: Command, shell: Shell): void {
  program
    .command("watch")
    .summary("run beats and pulses in the foreground, where there is no scheduler")
    .description("Run beats, and a pulse every 10 seconds or every `pulse`, until Ctrl-C. For containers and WSL.")
    .addHelpText("after", examples("heartbeat watch"))
    .action(async () => {
      const { printWatch } = await import("./present/watch.ts");
      await printWatch(shell);
    });
}
