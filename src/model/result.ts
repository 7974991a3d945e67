import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { hideCredentials } from "../system/credentials.ts";
import { formatDuration } from "../system/duration.ts";
import { UserError } from "../system/errors.ts";
import type { ProcessResult } from "../system/process.ts";
import { oneLine, printable, shorten } from "../system/text.ts";
import type { Model } from "./command.ts";

export const MAX_OUTPUT_LENGTH = 100_000;
const REFUSED = /\b40[13]\b|failed to authenticate|invalid (x-)?api.key|unauthori[sz]ed/i;
const LIMITED = /\b429\b|(rate|usage).limit|hit your .*limit/i;
const PASSING = /^API Error: (5\d\d|connection|unable to connect)/i;
const CREDENTIALS = "Log its program in, or put a key that works in secrets.env. Then run: heartbeat doctor";

const claudeResult = z.object({
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().optional(),
  total_cost_usd: z.number().nonnegative().default(0),
});

/** An argument list may be Claude Code too, and then its cost counts. */
export function readClaudeResult(stdout: string): z.infer<typeof claudeResult> | null {
  try {
    return claudeResult.parse(JSON.parse(stdout));
  } catch {
    return null;
  }
}

/** Claude Code met an overloaded server or a broken connection, which a second try may not. */
export function isPassingFault(result: ProcessResult): boolean {
  return result.outcome === "exited" && PASSING.test(complaintOf(result) ?? "");
}

/** Gives the answer, without secrets, or throws the reason why there is none. */
export function readAnswer(result: ProcessResult, model: Model, redact: (text: string) => string): string {
  if (result.outcome !== "exited") throw interruption(result.outcome, model);
  const claude = readClaudeResult(result.stdout);
  if (claude?.subtype === "error_max_budget_usd") throw failure("went over its budget", "Raise model.budgetUsd.");
  const complaint = complaintOf(result);
  if (complaint !== null) throw refusal(oneLine(hideCredentials(redact(complaint))));
  const output = claude || model.command === "claude" ? claude?.result : result.stdout;
  const answer = printable(stripVTControlCharacters(output ?? "")).trim();
  if (!answer || /[\0\uFFFD]/.test(output ?? "")) throw failure("printed no readable answer");
  return redact(answer);
}

export function failure(what: string, mend?: string): UserError {
  return new UserError(`The model ${what.replace(/\.$/, "")}.`, { mend, exitCode: 1 });
}

/** What a program that failed said of it; null where it did not fail. */
function complaintOf({ exitCode, stdout, stderr }: ProcessResult): string | null {
  const claude = readClaudeResult(stdout);
  if (!claude) return exitCode === 0 ? null : ((stderr.trim() || stdout.trim()).split("\n").at(-1) ?? "");
  return exitCode !== 0 || claude.is_error || claude.subtype !== "success" ? (claude.result ?? claude.subtype) : null;
}

function refusal(complaint: string): UserError {
  const said = shorten(complaint, 200);
  if (!said) return failure("failed without a word");
  if (REFUSED.test(complaint)) return failure(`refused its key: ${said}`, CREDENTIALS);
  if (LIMITED.test(complaint)) return failure(`is at its rate limit: ${said}`, "Wait, or call it less often.");
  return failure(`failed: ${said}`, /not logged in/i.test(complaint) ? CREDENTIALS : undefined);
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
