import type { Command } from "commander";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";

export function addMcp(program: Command, shell: Shell): void {
  program
    .command("mcp")
    .description("serve the findings, the board and the memory to an agent, as MCP tools")
    .option("--shared", "leave out the memory tools")
    .addHelpText("after", examples("heartbeat mcp", "heartbeat mcp --shared"))
    .action(async (options: { shared?: boolean }) => {
      const { serve } = await import("../mcp/server.ts");
      await serve(shell, options);
    });
}
