import type { Shell as Context } from "../cli/shell.ts";
import { agentFolder, loadConfig } from "../config/load.ts";
import { writeMissingFiles } from "../memory/folder.ts";
import { addEntry } from "../memory/logs.ts";
import { printable } from "../system/text.ts";
import { localTime } from "../system/time.ts";
import { parseLimit, storable } from "./input.ts";

export function initAgent({ home, terminal }: Context): void {
  const folder = agentFolder(home, loadConfig(home));
  const { written, kept } = writeMissingFiles(folder);
  terminal.print(`The agent folder is ${folder}`);
  if (written.length > 0) terminal.print(`Wrote ${written.join(", ")}.`);
  if (kept.length > 0) terminal.print(`Left as they were: ${kept.join(", ")}.`);
  terminal.print("Answer the questions in them, then see what an agent is told: heartbeat agent context");
}

export function remember(context: Context, typed: string, options: { kind?: string; permanent?: boolean }): void {
  const text = storable(context, "entry", typed);
  const config = loadConfig(context.home);
  const time = localTime(context.now(), config.timezone);
  const path = addEntry(agentFolder(context.home, config), { text, ...options }, time);
  context.terminal.print(`Added to ${path}`);
}

export async function recall(
  context: Context,
  query: string,
  options: { limit: string; json?: boolean },
): Promise<void> {
  const { home, terminal } = context;
  const limit = parseLimit(options.limit);
  const config = loadConfig(home);
  const { searchMemory } = await import("../memory/search.ts");
  const today = localTime(context.now(), config.timezone).date;
  const { matches, faults } = searchMemory(agentFolder(home, config), query, today);
  const best = matches.slice(0, limit);
  const lines = best.map(({ text, file }) => printable(`${file}: ${text.replace(/\n+/g, "\n    ")}`));
  if (options.json) terminal.json(best);
  else terminal.print(lines.join("\n") || "No entry matches.");
  for (const fault of faults) terminal.warn(printable(`Not searched: ${fault}`));
  if (faults.length > 0) process.exitCode = 1;
}
