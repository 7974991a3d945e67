import type { Command } from "commander";
import type { Context } from "../app/context.ts";
import { examples } from "./examples.ts";

export function addStatus(program: Command, context: Context): void {
  program
    .command("status")
    .description("show the last beat, what is open and the last 24 hours, without the network")
    .option("--json", "print one JSON object")
    .addHelpText("after", examples("heartbeat status", "heartbeat status --json | jq .findings"))
    .action(async (options: { json?: boolean }) => {
      const { showStatus } = await import("../app/snapshot.ts");
      showStatus(context, options);
    });
}
