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
    .option("--permanent", "append to MEMORY.md, which never fades")
    .addHelpText(
      "after",
      examples(
        'heartbeat memory add "Chose SQLite: one writer is enough" --kind decision',
        'heartbeat memory add "Never deploy on Fridays" --permanent',
      ),
    )
    .action(async (words: string[], options: { kind?: string; permanent?: boolean }) => {
      const { remember } = await import("../app/memory.ts");
      remember(context, words.join(" "), options);
    });

  memory
    .command("search")
    .description("rank entries by relevance, which halves every 30 days outside MEMORY.md")
    .argument("<words...>", "what to look for")
    .option("--limit <count>", "how many of the best entries, or all", "20")
    .option("--json", "print a JSON array")
    .addHelpText("after", examples("heartbeat memory search staging database", "heartbeat memory search deploy --json"))
    .action(async (words: string[], options: { limit: string; json?: boolean }) => {
      const { recall } = await import("../app/memory.ts");
      await recall(context, words.join(" "), options);
    });
}
