import type { Command } from "commander";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";

export function addMute(program: Command, context: Shell): void {
  program
    .command("mute")
    .description("silence a finding for a time, or until it is resolved or has news")
    .argument("<id>", "the id in the message, or from heartbeat status")
    .argument("[duration]", "like 4h or 2d; such a mute holds through news and fixes")
    .addHelpText("after", examples("heartbeat mute k3f9a", "heartbeat mute k3f9a 2d"))
    .action(async (id: string, duration: string | undefined) => {
      const { mute } = await import("../app/mute.ts");
      context.terminal.print(mute(context, id, { duration }));
    });

  program
    .command("unmute")
    .description("end a mute")
    .argument("<id>", "the id of the muted finding")
    .addHelpText("after", examples("heartbeat unmute k3f9a"))
    .action(async (id: string) => {
      const { unmute } = await import("../app/mute.ts");
      context.terminal.print(unmute(context, id));
    });
}
