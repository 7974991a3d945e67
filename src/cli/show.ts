import type { Command } from "commander";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";

export function addShow(program: Command, shell: Shell): void {
  program
    .command("show")
    .description("show why a finding failed: lines of its log, or its review comments")
    .argument("<id>", "the id in the message, or from heartbeat status")
    .option("--json", "print one JSON object")
    .option("--untrusted", "include text from outside the project, as on a terminal")
    .addHelpText("after", examples("heartbeat show k3f9a", "heartbeat show k3f9a --json | jq .excerpt"))
    .action(async (id: string, options: { json?: boolean; untrusted?: boolean }) => {
      const { printFinding } = await import("./present/show.ts");
      await printFinding(shell, id, options);
    });
}
