import { Argument, type Command } from "commander";
import { PROGRAM_NAMES, type ProgramName } from "../agents/programs.ts";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";

export function addConnect(program: Command, shell: Shell): void {
  program
    .command("connect")
    .description("let heartbeat notice stuck agents, hand them their findings and pass on your answers")
    .addArgument(new Argument("<program>", "the agent program").choices(PROGRAM_NAMES))
    .option("--print", "show what would be written, and change nothing")
    .option("--shared", "leave out the private files and memory")
    .addHelpText("after", examples("heartbeat connect claude", "heartbeat connect codex --print"))
    .action(async (name: ProgramName, options: { print?: boolean; shared?: boolean }) => {
      const { connect, preview } = await import("../setup/connect/offer.ts");
      if (!options.print) return shell.terminal.print((await connect(shell, name, options)).join("\n"));
      const files = await preview(shell, name, options);
      const shown = files.map(({ path, text, isAddition }) => `# ${isAddition ? "Added to " : ""}${path}\n${text}`);
      shell.terminal.print(shown.join("\n").trimEnd());
    });

  program
    .command("disconnect")
    .description("undo connect")
    .addArgument(new Argument("[program]", "by default, all that are connected").choices(PROGRAM_NAMES))
    .addHelpText("after", examples("heartbeat disconnect", "heartbeat disconnect codex"))
    .action(async (name?: ProgramName) => {
      const { disconnect } = await import("../setup/connect/offer.ts");
      shell.terminal.print((await disconnect(shell, name)).join("\n"));
    });
}
