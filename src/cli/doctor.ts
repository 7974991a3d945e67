import type { Command } from "commander";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";

export function addDoctor(program: Command, context: Shell): void {
  program
    .command("doctor")
    .summary("test the whole set-up, and say how to mend it")
    .description("Test the whole set-up, and say how to mend it. Sends one test message. Exits 1 on any fault.")
    .addHelpText("after", examples("heartbeat doctor"))
    .action(async () => {
      const { presentDoctor } = await import("./present/doctor.ts");
      process.exitCode = await presentDoctor(context);
    });
}
