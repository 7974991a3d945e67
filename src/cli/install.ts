import { type Command, Option } from "commander";
import { SCHEDULER_NAMES } from "../schedule/types.ts";
import { examples } from "./examples.ts";
import type { Shell } from "./shell.ts";

export function schedulerOption(): Option {
  return new Option("--scheduler <name>", "by default, the usual one on this machine").choices(SCHEDULER_NAMES);
}

export function addInstall(program: Command, context: Shell): void {
  program
    .command("install")
    .description("run a beat on a schedule, with launchd, systemd or cron")
    .addOption(schedulerOption())
    .option("--print", "show the plist, units or cron line, and change nothing")
    .addHelpText("after", examples("heartbeat install", "heartbeat install --scheduler cron --print"))
    .action(async (options) => {
      const { presentInstall } = await import("./present/install.ts");
      await presentInstall(context, options);
    });

  program
    .command("uninstall")
    .description("stop the scheduled beats; the config and your data stay")
    .addHelpText("after", examples("heartbeat uninstall"))
    .action(async () => {
      const { presentUninstall } = await import("./present/install.ts");
      await presentUninstall(context);
    });
}
