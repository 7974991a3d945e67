import type { Command } from "commander";

/** For a command that takes free text: an unquoted `df -h` in it must fail, and not print the help and exit 0. */
export function takingText(command: Command): Command {
  return command
    .helpOption("--help")
    .showHelpAfterError('Quote the text, and put -- before one that starts with a hyphen: -- "- like this"');
}
