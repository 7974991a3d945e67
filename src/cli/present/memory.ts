import { parseLimit } from "../../app/input.ts";
import { recall } from "../../app/memory.ts";
import { counted, printable } from "../../system/text.ts";
import type { Shell } from "../shell.ts";

export async function printMatches(
  shell: Shell,
  query: string,
  { limit, journal, json }: { limit: string; journal?: boolean; json?: boolean },
): Promise<void> {
  const { terminal } = shell;
  const { matches, more, faults } = await recall(shell, query, { limit: parseLimit(limit), journal });
  const lines = matches.map(({ text, file }) => printable(`${file}: ${text.replace(/\n+/g, "\n    ")}`));
  if (json) terminal.json(matches);
  else terminal.print(lines.join("\n") || "No entry matches.");
  if (more > 0) terminal.warn(`${counted(more, "more entry matches", "more entries match")}. To see all: --limit all`);
  for (const fault of faults) terminal.warn(printable(`Not searched: ${fault}`));
  if (faults.length > 0) process.exitCode = 1;
}
