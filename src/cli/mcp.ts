import type { Command } from "commander";
import type { Shell } from "./shell.ts";

export function addMcp(_program: Command, _shell: Shell): void {}
