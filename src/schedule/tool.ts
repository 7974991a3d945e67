import { SECOND } from "../system/duration.ts";
import { UserError } from "../system/errors.ts";
import { type ProcessResult, runProcess } from "../system/process.ts";
import { oneLine, shorten } from "../system/text.ts";
import type { Site } from "./types.ts";

/** Runs one of a scheduler's own programs, in English, since what it says is read. */
export function runTool({ env }: Site, command: string[], input?: string): Promise<ProcessResult> {
  return runProcess(command, { env: { ...env, LC_ALL: "C" }, input, timeout: 30 * SECOND, stopOnOverflow: true });
}

export function toolFailure(command: string[], result: ProcessResult, mend?: string): UserError {
  const said = shorten(oneLine(result.stderr), 300).replace(/\.$/, "");
  const problems = {
    "not-started": `${command[0]} is not installed, or not on PATH`,
    timeout: `\`${command.join(" ")}\` did not finish`,
    overflow: `\`${command.join(" ")}\` printed more than the limit of 1 MB`,
    exited: `\`${command.join(" ")}\` failed with exit code ${result.exitCode}${said && `: ${said}`}`,
  };
  return new UserError(`${problems[result.outcome]}.`, { mend, exitCode: 1 });
}

export async function mustRun(site: Site, command: string[], { input, mend }: { input?: string; mend?: string }) {
  const result = await runTool(site, command, input);
  if (result.exitCode !== 0) throw toolFailure(command, result, mend);
}
