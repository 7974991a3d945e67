import { asRecord, asRecords, asText, permissionAsked, questionsText } from "../asks.ts";
import type { Dialect } from "../types.ts";

export const QUESTION_TOOL = "AskUserQuestion";

const FAILURES: Partial<Record<string, string>> = {
  rate_limit: "a rate or usage limit",
  billing_error: "a billing error",
  authentication_failed: "a failed login",
};

export function failureText(error: unknown, message: unknown): string {
  return [FAILURES[String(error)] ?? "an API error", asText(message)].filter(Boolean).join(": ");
}

export const caller: Dialect["caller"] = (_input, env) => ({
  pid: Number(env.CLAUDE_PID ?? process.ppid),
  // `claude -p` is `sdk-cli`, and an app on the Agent SDK is `sdk-ts` or `sdk-py`.
  isUnattended: Boolean(env.CLAUDE_CODE_ENTRYPOINT?.startsWith("sdk")),
  name: env.HEARTBEAT_WORKSPACE?.trim() || undefined,
});

export const event: Dialect["event"] = (input, isUnattended) => {
  switch (input.hook_event_name) {
    case "SessionStart":
      // Compaction comes in the middle of a turn.
      return input.source === "compact" ? null : { type: "start" };
    case "UserPromptSubmit":
      return { type: "prompt" };
    case "PermissionRequest":
      if (input.tool_name !== QUESTION_TOOL) return { type: "ask", ask: permissionAsked(input) };
      // A hook that waited for the answer would hold a script up.
      return {
        type: "ask",
        ask: { kind: isUnattended ? "dialog" : "question", text: questionsText(input.tool_input) },
      };
    case "PostToolUse":
      return { type: "answered" };
    case "Stop":
      return { type: "stop" };
    case "StopFailure":
      return { type: "failure", failure: failureText(input.error, input.last_assistant_message) };
    case "SessionEnd":
      // `other` is a signal, as from a lost connection: in mid-turn, that is a death. A script's run always ends so.
      return input.reason === "other" && !isUnattended ? null : { type: "end" };
    default:
      return null;
  }
};

export const carryOn: Dialect["carryOn"] = (text) => ({
  hookSpecificOutput: { hookEventName: "Stop", additionalContext: text },
});

/** Several questions take a line each, or else all get the whole text. */
export const answer: Dialect["answer"] = (input, text) => {
  // Leave for any other tool is never given.
  if (input.tool_name !== QUESTION_TOOL) return {};
  const asked = asRecord(input.tool_input);
  const questions = asRecords(asked.questions);
  const lines = text.split("\n").filter((line) => line.trim());
  const answerTo = (index: number) => (lines.length === questions.length ? lines[index] : text);
  const answers = Object.fromEntries(questions.map(({ question }, index) => [question, answerTo(index)]));
  const decision = { behavior: "allow", updatedInput: { ...asked, answers } };
  return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision } };
};
