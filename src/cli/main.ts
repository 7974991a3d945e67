import { Command, CommanderError } from "commander";
import { description, version } from "../../package.json";
import { errorCode, errorMessage, UserError } from "../system/errors.ts";
import { printable } from "../system/text.ts";
import { addAgent } from "./agent.ts";
import { addCheck } from "./check.ts";
import { addConnect } from "./connect.ts";
import { addDoctor } from "./doctor.ts";
import { examples } from "./examples.ts";
import { addInit } from "./init.ts";
import { addInstall } from "./install.ts";
import { addMcp } from "./mcp.ts";
import { addMemory } from "./memory.ts";
import { addMute } from "./mute.ts";
import { createShell, type Shell } from "./shell.ts";
import { addShow } from "./show.ts";
import { addStatus } from "./status.ts";
import { addTasks } from "./tasks.ts";
import { addWatch } from "./watch.ts";
import { addWorkspace } from "./workspace.ts";

const COMMANDS = [
  addInit,
  addCheck,
  addWatch,
  addStatus,
  addShow,
  addMute,
  addInstall,
  addDoctor,
  addConnect,
  addWorkspace,
  addAgent,
  addMemory,
  addTasks,
  addMcp,
];

export async function main(args: string[]): Promise<void> {
  const context = createShell(process.env);
  // A reader that has had enough, like `head`, is no fault.
  process.stdout.on("error", (error) => errorCode(error) === "EPIPE" || fail(error, context));
  process.on("uncaughtException", (error) => {
    fail(error, context);
    process.exit();
  });
  try {
    await createProgram(context).parseAsync(args, { from: "user" });
  } catch (error) {
    fail(error, context);
  }
}

function createProgram(context: Shell): Command {
  const program = new Command("heartbeat")
    .description(description)
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: (text) => context.terminal.warn(printable(text).trimEnd()) })
    .showHelpAfterError("Add --help to see the options and examples.")
    .addHelpText("after", examples("heartbeat init", "heartbeat check acme/app --dry-run", "heartbeat status"));
  for (const add of COMMANDS) add(program, context);
  // Last, so that no command inherits it: `--version` among a command's words is then not taken for ours.
  return program.enablePositionalOptions();
}

/** The one place where an error becomes text and an exit code. */
function fail(error: unknown, { terminal }: Shell): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  terminal.progress(null);
  terminal.warn(printable(`heartbeat: ${errorMessage(error)}`));
  if (error instanceof UserError && error.mend) terminal.warn(printable(error.mend));
  if (/^(ENOSPC|EDQUOT|EROFS)$/.test(errorCode(error) ?? ""))
    terminal.warn("Free the disk or make it writable, and try again.");
  process.exitCode = error instanceof UserError ? error.exitCode : 1;
}
