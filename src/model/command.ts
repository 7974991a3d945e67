import { basename } from "node:path";
import { type Home, resolvePath } from "../config/home.ts";
import type { Config } from "../config/schema.ts";

export type Model = NonNullable<Config["model"]>;

const CLAUDE_CODE = /^claude(-code)?(@[\w.-]+)?$/;

/** Every call gets these, since any program may be a script around Claude Code. */
export const CALL_VARIABLES = {
  // heartbeat's own hooks stand down, and the call is not taken for an agent.
  HEARTBEAT_MODEL_CALL: "1",
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
};

export function programOf({ command }: Model): string {
  return command === "claude" ? command : (command[0] ?? "");
}

export function commandLine(model: Model, home: Home): string[] {
  const { command, name, budgetUsd } = model;
  if (command !== "claude") {
    const [program = "", ...rest] = withClaudeGuards(command, name);
    return [program.includes("/") ? resolvePath(program, home.root) : program, ...rest];
  }
  // Left to itself, Claude Code first starts every MCP server that it knows, and one of them can hang it for good.
  return [
    ["claude", "-p", "--model", name, "--output-format", "json"],
    ["--safe-mode", "--strict-mcp-config", "--tools", "", "--no-session-persistence"],
    ["--max-turns", "1", "--max-budget-usd", String(budgetUsd)],
  ].flat();
}

/** Claude Code attaches the file that an `@path` in its prompt names, without a tool. E-mail addresses stay whole. */
export function withoutAttachments(prompt: string): string {
  return prompt.replace(/(?<![A-Za-z0-9])@|@(?![\w-]{1,63}(\.[\w-]{1,63}){1,8}(?![\w./\\-]*[\w/\\]))/g, "＠");
}

/** An argument list that starts Claude Code would run the user's hooks, which add private files, on the dearest model. */
function withClaudeGuards(command: string[], name: string): string[] {
  const start = command.findIndex((word) => CLAUDE_CODE.test(basename(word))) + 1;
  const has = (flag: string) => command.slice(start).some((word) => word.split("=")[0] === flag);
  if (start === 0 || !(has("-p") || has("--print"))) return command;
  // Only the last `--settings` counts, so beside the user's own the settings files are left out instead.
  const noHooks = has("--settings") ? ["--setting-sources", ""] : ["--settings", '{"disableAllHooks":true}'];
  const guards = [has("--safe-mode") ? [] : noHooks, has("--model") ? [] : ["--model", name]];
  return command.toSpliced(start, 0, ...guards.flat());
}
