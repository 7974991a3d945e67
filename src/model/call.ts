import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Home } from "../config/home.ts";
import type { Secrets } from "../config/secrets.ts";
import { type ProcessResult, runProcess } from "../system/process.ts";
import { counted } from "../system/text.ts";
import { CALL_VARIABLES, commandLine, type Model, withoutAttachments } from "./command.ts";
import { failure, isPassingFault, MAX_OUTPUT_LENGTH, readAnswer, readClaudeResult } from "./result.ts";
import { countCall, countCost, usageToday } from "./usage.ts";
import { savedForModel } from "./variables.ts";

const RETRIES_WHEN_OVERLOADED = 3;

export interface ModelCall {
  model: Model;
  prompt: string;
  home: Home;
  today: string;
  secrets: Pick<Secrets, "saved" | "redact">;
  /** What the call inherits. What the model needs of secrets.env is added behind it. */
  env: Record<string, string>;
  signal?: AbortSignal;
}

/** Gives the model's answer, without secrets, or throws the reason why there is none. */
export async function callModel(call: ModelCall): Promise<string> {
  const { model, home, today } = call;
  if (!hasCallsLeft(call)) {
    throw failure(`has had its ${counted(model.dailyCalls, "call")} for today`, "Raise model.dailyCalls for more.");
  }
  // Counted first: a call that hangs or is killed has been paid for too, and one that cannot be counted is not made.
  countCall(home, today);
  // Left to itself, Claude Code retries even a refused key or a rate limit for minutes, which reads as a timeout.
  let result = await runInCleanRoom(call, 0);
  if (isPassingFault(result)) result = await runInCleanRoom(call, RETRIES_WHEN_OVERLOADED);
  const claude = readClaudeResult(result.stdout);
  if (claude) countCost(home, today, claude.total_cost_usd);

  if (result.outcome === "timeout" && call.signal?.aborted) throw failure("was ended at the timeout of the whole beat");
  return readAnswer(result, model, call.secrets.redact);
}

export function hasCallsLeft({ model, home, today }: Pick<ModelCall, "model" | "home" | "today">): boolean {
  return usageToday(home, today).calls < model.dailyCalls;
}

async function runInCleanRoom(call: ModelCall, retries: number): Promise<ProcessResult> {
  const { model, prompt, home, secrets, signal } = call;
  const env = { ...call.env };
  for (const [name, value] of Object.entries(savedForModel(secrets.saved, model))) env[name] ||= value;
  const room = mkdtempSync(join(tmpdir(), "heartbeat-model-"));
  try {
    return await runProcess(commandLine(model, home), {
      cwd: room,
      env: { ...env, ...CALL_VARIABLES, CLAUDE_CODE_MAX_RETRIES: String(retries), PWD: room },
      input: withoutAttachments(secrets.redact(prompt)),
      timeout: model.timeout,
      signal,
      maxOutput: MAX_OUTPUT_LENGTH,
      stopOnOverflow: true,
    });
  } finally {
    rmSync(room, { recursive: true, force: true });
  }
}
