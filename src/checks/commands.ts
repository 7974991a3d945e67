import pLimit from "p-limit";
import type { Config } from "../config/schema.ts";
import { formatDuration } from "../system/duration.ts";
import { type ProcessResult, runProcess } from "../system/process.ts";
import type { Machine, MachineCheck, Outcome } from "./types.ts";

type Command = Config["commands"][number];

const AT_ONCE = 6;
const LONGEST_LINE = 1000;

/** The user's own checks. */
export const commands: MachineCheck = (machine) =>
  pLimit(AT_ONCE).map(machine.config.commands, async (command) => {
    const outcome = judgeCommand(command, await run(command, machine), machine.stop.aborted);
    return { check: "commands", repo: null, part: command.name, ...outcome };
  });

async function run({ run, timeout }: Command, { home, secrets, stop }: Machine): Promise<ProcessResult> {
  if (stop.aborted) return { outcome: "timeout", exitCode: null, stdout: "", stderr: "" };
  const options = { cwd: home.root, env: secrets.childEnvironment(), timeout, signal: stop, maxOutput: 64_000 };
  // One stream, so that the last line is the last one printed.
  return runProcess(["/bin/sh", "-c", `exec 2>&1\n${run}`], options);
}

function judgeCommand({ name, timeout }: Command, result: ProcessResult, stopped: boolean): Outcome {
  if (result.outcome === "not-started") {
    return unchecked("command-not-started", `The command ${name} could not be started`, "Run heartbeat doctor.");
  }
  if (result.outcome !== "exited") {
    const limit = stopped ? "before the beat's timeout" : `within ${formatDuration(timeout)}`;
    return unchecked(
      `command-timeout ${name}`,
      `The command ${name} did not end ${limit}`,
      "Mend it, or raise the timeout.",
    );
  }
  if (result.exitCode === 0) return { findings: [], cause: null };
  const lastLine = (result.stdout + result.stderr).split(/[\r\n]/).findLast((line) => line.trim());
  const ending = result.exitCode === null ? "ended by a signal" : `exit code ${result.exitCode}`;
  const detail = lastLine?.trim().slice(0, LONGEST_LINE) ?? ending;
  return {
    findings: [{ key: name, kind: "command", subject: name, detail, url: null, since: null, marks: ["failing"] }],
    cause: null,
  };
}

function unchecked(key: string, reason: string, mend: string): Outcome {
  return { findings: [], cause: { key, reason, mend, needsUser: false } };
}
