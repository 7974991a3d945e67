import { asText, permissionAsked } from "../asks.ts";
import { readPart } from "../transcript.ts";
import type { Dialect, HookEvent } from "../types.ts";

/** It reaches the model as the user's own words, so it holds nobody's text. The prompt's hook adds the messages. */
export const POINTER = "heartbeat has new messages for this workspace. If they are not shown here, read its inbox.";

const EVENTS: Partial<Record<string, HookEvent>> = {
  SessionStart: { type: "start" },
  UserPromptSubmit: { type: "prompt" },
  Stop: { type: "stop" },
  Interrupt: { type: "interrupt" },
  SessionEnd: { type: "end" },
};

/** Hooks are children of a server that all windows share, so their environment says nothing of the agent. */
export const caller: Dialect["caller"] = (input) => ({
  pid: process.ppid,
  isUnattended: isScripted(asText(input.transcript_path)),
});

export const event: Dialect["event"] = (input) => {
  if (input.hook_event_name === "PermissionRequest") return { type: "ask", ask: permissionAsked(input) };
  if (input.prompt === POINTER) return { type: "wake" };
  // Compaction comes in the middle of a turn.
  return input.source === "compact" ? null : (EVENTS[String(input.hook_event_name)] ?? null);
};

export const carryOn: Dialect["carryOn"] = (text) => ({ decision: "block", reason: text });

function isScripted(transcript = ""): boolean {
  try {
    return readPart(transcript, 4096).includes('"originator":"codex_exec"');
  } catch {
    return false;
  }
}
