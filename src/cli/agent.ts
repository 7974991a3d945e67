import type { Command, CommanderError } from "commander";
import { UserError } from "../system/errors.ts";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";

export function addAgent(program: Command, context: Shell): void {
  const agent = program
    .command("agent")
    .description("set up the agent folder, and brief an agent from it")
    .exitOverride(neverBlockTheAgent)
    .addHelpText("after", examples("heartbeat agent init", "heartbeat agent context"));

  agent
    .command("init")
    .description("write the agent folder's missing files from templates")
    .addHelpText("after", examples("heartbeat agent init"))
    .action(async () => {
      const { initAgent } = await import("../app/memory.ts");
      const { folder, written, kept } = initAgent(context);
      context.terminal.print(`The agent folder is ${folder}`);
      if (written.length > 0) context.terminal.print(`Wrote ${written.join(", ")}.`);
      if (kept.length > 0) context.terminal.print(`Left as they were: ${kept.join(", ")}.`);
      context.terminal.print("Answer the questions in them, then see what an agent is told: heartbeat agent context");
    });

  agent
    .command("context")
    .description("print an agent's start-up briefing, without the network")
    .option("--shared", "leave out the private files: USER.md, MEMORY.md and the daily logs")
    .option("--full", "print all of it, however long (default: at most 9,500 characters)")
    .addHelpText("after", examples("heartbeat agent context", "heartbeat agent context --shared"))
    .action(async (options: { shared?: boolean; full?: boolean }) => {
      // As a hook of the program behind `model.command`, it would add private files to heartbeat's own call.
      if (context.env.HEARTBEAT_MODEL_CALL) return;
      const { briefing } = await import("../app/briefing.ts");
      context.terminal.print(briefing(context, options));
    });
}

/** Bad usage is exit code 2 elsewhere, but from a Claude Code hook that code blocks the agent. */
function neverBlockTheAgent(error: CommanderError): never {
  throw error.exitCode === 0 ? error : new UserError("Nothing was done.", { exitCode: 1 });
}
