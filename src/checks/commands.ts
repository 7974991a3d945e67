import pLimit from "p-limit";
import type { Config } from "../config/schema.ts";
import { allEnded, notChecked, type Outcome, RESOLVED } from "../ledger/types.ts";
import { formatDuration } from "../system/duration.ts";
import { type ProcessResult, runProcess } from "../system/process.ts";
import type { Machine, MachineCheck } from "./types.ts";

type Command = Config["commands"][number];

const AT_ONCE = 6;
const LONGEST_LINE = 1000;

const limit = pLimit(AT_ONCE);

/** The user's own checks. */
export const commands: MachineCheck = {
  name: "commands",
  on: "machine",
  parts: ({ config }) => config.commands.map(({ name }) => name),
  async run(machine) {
    const command = machine.config.commands.find(({ name }) => name === machine.part) as Command;
    return judgeCommand(command, await limit(run, command, machine), machine.stop.aborted);
  },
};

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
    const when = stopped ? "before the beat's timeout" : `within ${formatDuration(timeout)}`;
    return unchecked(
      `command-timeout ${name}`,
      `The command ${name} did not end ${when}`,
      "Mend it, or raise the timeout.",
    );
  }
  if (result.exitCode === 0) return allEnded(RESOLVED);
  const lastLine = (result.stdout + result.stderr).split(/[\r\n]/).findLast((line) => line.trim());
  const ending = result.exitCode === null ? "ended by a signal" : `exit code ${result.exitCode}`;
  const detail = lastLine?.trim().slice(0, LONGEST_LINE) ?? ending;
  return {
    findings: [{ key: name, kind: "command", target: { name }, detail, url: null, since: null, marks: ["failing"] }],
    unchecked: null,
    endOf: () => null,
  };
}

function unchecked(key: string, reason: string, mend: string): Outcome {
  return notChecked({ key, reason, mend, needsUser: false });
}
