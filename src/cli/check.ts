import type { Command } from "commander";
import type { Context } from "../flows/context.ts";

export function addCheck(program: Command, _context: Context): void {
  program.command("check");
}
