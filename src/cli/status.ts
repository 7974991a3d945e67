import type { Command } from "commander";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";

export function addStatus(program: Command, context: Shell): void {
  program
    .command("status")
    .description("show the last beat, what is open and the last 24 hours, without the network")
    .option("--json", "print one JSON object")
    .addHelpText("after", examples("heartbeat status", "heartbeat status --json | jq .findings"))
    .action(async (options: { json?: boolean }) => {
      const { printStatus } = await import("./present/status.ts");
      printStatus(context, options);
    });
}
