import type { Command } from "commander";
import type { Context } from "../flows/context.ts";

export function addInstall(program: Command, _context: Context): void {
  program.command("install");
}
