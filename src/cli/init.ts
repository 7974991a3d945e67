import type { Command } from "commander";
import type { Context } from "../flows/context.ts";

export function addInit(program: Command, _context: Context): void {
  program.command("init");
}
