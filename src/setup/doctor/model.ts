import { existsSync } from "node:fs";
import type { Context } from "../../app/context.ts";
import { resolvePath } from "../../config/home.ts";
import type { Config } from "../../config/schema.ts";
import { folderHolding } from "../../schedule/command.ts";
import { fault, ok, type Verdict } from "./verdict.ts";

export function examineModel({ home, env }: Context, { model }: Config): Verdict[] {
  if (!model) return [];
  const [program = ""] = [model.command].flat();
  const isThere = program.includes("/") ? existsSync(resolvePath(program, home.root)) : folderHolding(program, env);
  if (isThere) return [ok(`${program} is there. To try it: heartbeat tasks run <a think task>`)];
  return [fault(`${program} is not installed, or not on PATH.`, "Install it, or change model in config.yaml.")];
}
