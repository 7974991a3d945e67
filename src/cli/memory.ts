import { type Command, Option } from "commander";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";
import { takingText } from "./text.ts";

export function addMemory(program: Command, context: Shell): void {
  const memory = program
    .command("memory")
    .description("add to an agent's memory, and search it")
    .addHelpText(
      "after",
      examples('heartbeat memory add "Staging resets on Sundays"', "heartbeat memory search staging"),
    );

  takingText(memory.command("add"))
    .description("append an entry to today's log")
    .argument("<text...>", "what to remember")
    .addOption(new Option("--kind <kind>", "label the entry").choices(["decision", "learning", "error"]))
    .option("--permanent", "append to MEMORY.md, which is in every private briefing")
    .addHelpText(
      "after",
      examples(
        'heartbeat memory add "Chose SQLite: one writer is enough" --kind decision',
        'heartbeat memory add "Never deploy on Fridays" --permanent',
      ),
    )
    .action(async (words: string[], options: { kind?: string; permanent?: boolean }) => {
      const { remember } = await import("../app/memory.ts");
      context.terminal.print(`Added to ${remember(context, words.join(" "), options)}`);
    });

  memory
    .command("search")
    .description("find entries in MEMORY.md and memory/, the best match first")
    .argument("<words...>", "what to look for")
    .option("--limit <count>", "how many of the best entries, or all", "20")
    .option("--journal", "also search your own replies, in journal/")
    .option("--json", "print a JSON array")
    .addHelpText("after", examples("heartbeat memory search staging database", "heartbeat memory search deploy --json"))
    .action(async (words: string[], options: { limit: string; journal?: boolean; json?: boolean }) => {
      const { printMatches } = await import("./present/memory.ts");
      await printMatches(context, words.join(" "), options);
    });
}
