import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { type Home, resolvePath } from "../config/home.ts";
import type { Config } from "../config/schema.ts";
import { formatDuration } from "../system/duration.ts";
import { UserError } from "../system/errors.ts";
import { type ProcessResult, runProcess } from "../system/process.ts";
import { counted, oneLine, printable, shorten } from "../system/text.ts";
import { countCall, countCost, usageToday } from "./usage.ts";

const MAX_OUTPUT_LENGTH = 100_000;

const claudeResult = z.object({
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().optional(),
  total_cost_usd: z.number().nonnegative().default(0),
});

type Model = NonNullable<Config["model"]>;

export interface ModelCall {
  model: Model;
  prompt: string;
  home: Home;
  today: string;
  /** The whole environment of the call. */
  env: Record<string, string>;
  redact(text: string): string;
  signal: AbortSignal;
}

/** Gives the model's answer, without secrets, or throws the reason why there is none. */
export async function callModel(call: ModelCall): Promise<string> {
  const { model, home, today, redact } = call;
  if (usageToday(home, today).calls >= model.dailyCalls) {
    throw failure(`has had its ${counted(model.dailyCalls, "call")} for today`, "Raise model.dailyCalls for more.");
  }
  // Counted first: a call that hangs or is killed has been paid for too, and one that cannot be counted is not made.
  countCall(home, today);
  const result = await runInCleanRoom(call);
  const claude = readClaudeResult(result.stdout);
  if (claude) countCost(home, today, claude.total_cost_usd);

  if (result.outcome === "timeout" && call.signal.aborted) throw failure("was ended at the timeout of the whole beat");
  if (result.outcome !== "exited") throw interruption(result.outcome, model);
  if (claude?.subtype === "error_max_budget_usd") throw failure("went over its budget", "Raise model.budgetUsd.");
  if (result.exitCode !== 0 || claude?.is_error || (claude && claude.subtype !== "success")) {
    const said = claude ? (claude.result ?? claude.subtype) : result.stderr.trim().split("\n").at(-1);
    throw failure(said ? `failed: ${shorten(oneLine(redact(said)), 200)}` : "failed without a word");
  }
  const output = claude || model.command === "claude" ? claude?.result : result.stdout;
  const answer = printable(stripVTControlCharacters(output ?? "")).trim();
  if (!answer || /[\0\uFFFD]/.test(output ?? "")) throw failure("printed no readable answer");
  return redact(answer);
}

async function runInCleanRoom({ model, prompt, home, env, redact, signal }: ModelCall): Promise<ProcessResult> {
  const room = mkdtempSync(join(tmpdir(), "heartbeat-model-"));
  try {
    return await runProcess(commandLine(model, home), {
      cwd: room,
      env: { ...env, PWD: room },
      input: redact(prompt),
      timeout: model.timeout,
      signal,
      maxOutput: MAX_OUTPUT_LENGTH,
      stopOnOverflow: true,
    });
  } finally {
    rmSync(room, { recursive: true, force: true });
  }
}

function commandLine({ command, name, budgetUsd }: Model, home: Home): string[] {
  if (command !== "claude") {
    const [program = "", ...rest] = command;
    return [program.includes("/") ? resolvePath(program, home.root) : program, ...rest];
  }
  // Left to itself, Claude Code first starts every MCP server that it knows, and one of them can hang it for good.
  return [
    ["claude", "-p", "--model", name, "--output-format", "json"],
    ["--safe-mode", "--strict-mcp-config", "--tools", "", "--no-session-persistence"],
    ["--max-turns", "1", "--max-budget-usd", String(budgetUsd)],
  ].flat();
}

/** An argument list may be Claude Code too, and then its cost counts. */
function readClaudeResult(stdout: string): z.infer<typeof claudeResult> | null {
  try {
    return claudeResult.parse(JSON.parse(stdout));
  } catch {
    return null;
  }
}

function interruption(outcome: Exclude<ProcessResult["outcome"], "exited">, model: Model): UserError {
  switch (outcome) {
    case "not-started":
      return failure("could not be started", "Check that model.command is installed and on the scheduler's PATH.");
    case "timeout":
      return failure(`did not answer within ${formatDuration(model.timeout)}`, "Raise model.timeout if it is slow.");
    case "overflow":
      return failure(`printed more than the limit of ${MAX_OUTPUT_LENGTH} characters`);
  }
}

function failure(what: string, mend?: string): UserError {
  return new UserError(`The model ${what.replace(/\.$/, "")}.`, { mend, exitCode: 1 });
}
