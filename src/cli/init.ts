import { type Command, Option } from "commander";
import { examples } from "./examples.ts";
import { schedulerOption } from "./install.ts";
import type { Shell } from "./shell.ts";

export function addInit(program: Command, context: Shell): void {
  program
    .command("init")
    .summary("set up GitHub, the chat and the schedule")
    .description(
      "Set up GitHub, the chat and the schedule, asking for whatever the options leave open.\n" +
        "Tokens come from prompts, or from GH_TOKEN (else the gh login) and TELEGRAM_BOT_TOKEN.\n" +
        "Another channel's address comes from a prompt, or from NTFY_URL, SLACK_WEBHOOK_URL or DISCORD_WEBHOOK_URL.",
    )
    .argument("[repos...]", "names, GitHub URLs or globs to watch")
    .addOption(
      new Option("--channel <name>", "where to report; by default telegram").choices([
        "telegram",
        "ntfy",
        "slack",
        "discord",
      ]),
    )
    .option("--chat-id <id>", "the Telegram chat to write to")
    .option("--listen", "no other program uses the bot: find the chat by a pairing link, and read replies")
    .option("--no-listen", "another program uses the bot: never read it")
    .option("--timezone <zone>", "like Europe/Oslo; by default the machine's")
    .option("--active-hours <range>", "when to send, like 08:00-22:00; by default all day")
    .option("--pulse <duration>", "look for news this often between beats, like 1m")
    .option("--no-pulse", "do not offer a pulse")
    .option("--install", "install the schedule too")
    .option("--no-install", "do not offer to install the schedule")
    .addOption(schedulerOption().implies({ install: true }))
    .addHelpText(
      "after",
      examples(
        "heartbeat init",
        'heartbeat init acme/app "acme/ios-*" --listen --install',
        "heartbeat init acme/app --chat-id 123456789 --active-hours 08:00-22:00",
        "heartbeat init acme/app --channel ntfy --pulse 1m",
      ),
    )
    .action(async (repos, options) => {
      const { presentInit } = await import("./present/init.ts");
      await presentInit(context, { ...options, repos });
    });
}
