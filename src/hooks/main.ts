import { isProgram } from "../agents/programs.ts";
import { errorMessage } from "../system/errors.ts";
import { type Call, readCall } from "./call.ts";
import { note } from "./note.ts";

/** With this exit code Claude Code wakes an idle agent, and shows it the standard error. */
const WAKE = 2;

/**
 * `heartbeat hook <program> note|brief|wait`, which `connect` writes into a program's settings.
 * Any fault ends in silence and exit code 0, since a program shows anything else or stops its agent.
 */
export async function runHook([program, role, ...parameters]: string[]): Promise<void> {
  // heartbeat's own calls of a model are no agents.
  if (!isProgram(program) || process.env.HEARTBEAT_MODEL_CALL) return;
  let call: Call | null = null;
  try {
    call = await readCall(program);
    if (call) await play(call, role, parameters.map(Number));
  } catch (error) {
    if (call) await logFault(call, `${program}'s hook failed: ${errorMessage(error)}`);
  }
}

async function play(call: Call, role: string | undefined, [part, parts]: number[]): Promise<void> {
  if (role === "note") {
    print("stdout", await note(call));
  } else if (role === "brief") {
    print("stdout", (await import("./brief.ts")).brief(call, part, parts));
  } else if (role === "wait") {
    const messages = await (await import("./wait.ts")).waitForMessages(call);
    if (!messages) return;
    print("stderr", messages);
    process.exitCode = WAKE;
  }
}

/** Opening a stream takes time, and most hooks print nothing. */
function print(stream: "stdout" | "stderr", text: string): void {
  if (text) process[stream].on("error", () => {}).write(text);
}

async function logFault({ context }: Call, line: string): Promise<void> {
  const { writeLog } = await import("../system/log.ts");
  writeLog(context.home.log, context.now(), context.secrets.redact(line));
}
