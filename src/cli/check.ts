import type { Command } from "commander";
import { examples } from "./examples.ts";
import type { CheckOptions } from "./present/check.ts";
import type { Shell } from "./shell.ts";

export function addCheck(program: Command, context: Shell): void {
  program
    .command("check")
    .description("run one beat: check CI, reviews and blockers, and send the report")
    .argument("[owner/repo...]", "check only these; by default the config's, or else this clone's")
    .option("--pulse", "a whole beat if one is due; else look for news, and send only what sounds")
    .option("--dry-run", "print the report; send and save nothing")
    .option("--json", "print one JSON object")
    .option("--quiet", "print only errors, and news that has no channel to go to")
    .option("--exit-status", "exit with 3 unless all is clear")
    .addHelpText(
      "after",
      examples("heartbeat check", "heartbeat check acme/app --dry-run", "heartbeat check --json | jq .findings"),
    )
    .action(async (repos: string[], options: CheckOptions) => {
      const { check } = await import("./present/check.ts");
      process.exitCode = await check(context, repos, options);
    });
}
