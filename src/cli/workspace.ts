import type { Command } from "commander";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";
import { takingText } from "./text.ts";

type Verb = "block" | "unblock" | "post" | "claim" | "done" | "list" | "inbox" | "log";

const VERBS_WITH_TEXT: Verb[] = ["block", "post", "claim", "done"];

export function addWorkspace(program: Command, context: Shell): void {
  const workspace = program
    .command("workspace")
    .description("use the board that all agents on this machine share")
    .option("--as <name>", "act as this workspace (default: HEARTBEAT_WORKSPACE, else the current clone)")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText("after", examples('heartbeat workspace block "needs the staging key"', "heartbeat workspace list"));

  function add(verb: Verb, description: string, ...usages: string[]): Command {
    const command = workspace.command(verb).description(description);
    if (VERBS_WITH_TEXT.includes(verb)) takingText(command);
    return command
      .addHelpText("after", examples(...usages.map((usage) => `heartbeat workspace ${verb} ${usage}`.trim())))
      .action(async () => {
        const present = await import("./present/workspace.ts");
        await present[verb](context, command.optsWithGlobals(), command.args.join(" "));
      });
  }

  add(
    "block",
    "raise a blocker, which the next beat reports",
    '"needs the staging key"',
    '"needs the new API" --on acme/app#23',
    '"Postgres or SQLite?" --wait 10m',
  )
    .argument("<reason...>", "what you are waiting for")
    .option("--on <owner/repo#number>", "clear it when this issue or pull request is closed")
    .option("--wait [duration]", "wait for the owner's answer, print it and unblock; exit 1 without one (default: 1h)");
  add("unblock", "clear the blocker", "", "--as app-2");
  add("post", "tell everyone, one workspace or the owner", '"main is rebased"', '"your turn" --to app-2')
    .argument("<text...>", "the message")
    .option("--to <name>", "tell only this workspace, or with `owner` the person");
  add("claim", "take work; exit 1 if another workspace has it", "acme/app#23", '"the login page" --force')
    .argument("<work...>", "an issue, a pull request or a few words")
    .option("--force", "take it over, and tell the holder");
  add(
    "done",
    "release one claim, or all of them and the blocker",
    "",
    "acme/app#23",
    '"merged as acme/app#31"',
  ).argument("[text...]", "the claimed work to release, or a closing word for the owner");
  add("list", "show who is doing what, since when", "", "--json").option("--json", "print a JSON array");
  add("inbox", "show this workspace's unread messages, and mark them read", "", "--as app-2 --json")
    .option("--peek", "mark nothing read")
    .option("--json", "print a JSON array");
  add("log", "show the board's history", "", "--limit all --json")
    .option("--limit <count>", "how many of the newest entries, or all (default: 50, and 1000 with --json)")
    .option("--json", "print a JSON array");
}
