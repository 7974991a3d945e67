import type { Command } from "commander";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";

export function addDoctor(program: Command, context: Shell): void {
  program
    .command("doctor")
    .summary("test the whole set-up, and say how to mend it")
    .description("Test the whole set-up, and say how to mend it. Sends one silent message. Exits 1 on any fault.")
    .addHelpText("after", examples("heartbeat doctor"))
    .action(async () => {
      const { doctor } = await import("../setup/doctor/doctor.ts");
      if (!(await doctor(context))) process.exitCode = 1;
    });
}
