import { errorMessage } from "../../system/errors.ts";
import { asRecord, asText, questionsText } from "../asks.ts";
import { isAlive, type Session } from "../sessions.ts";
import { lastEntries } from "../transcript.ts";
import type { Activity, Watcher } from "../types.ts";
import { POINTER } from "./dialect.ts";

const QUESTION_TOOL = "request_user_input";
const TURN_EVENTS: unknown[] = ["task_started", "task_complete", "turn_aborted"];

type Step = Record<string, unknown> & { at: number };

/** No hook tells of an API error, a question or an approval, but the transcript does. */
export const look: Watcher["look"] = async (_run, sessions) =>
  sessions().map((session) => ({ id: session.id, session, activity: activityOf(session) }));

export const wake: Watcher["wake"] = async (run, session) => {
  const { is } = activityOf(session);
  if (is === "idle" || is === "failed") await run("queue", "--thread", session.id, "--message", POINTER);
};

function activityOf(session: Session): Activity {
  const isRunning = isAlive(session);
  const atRest: Activity = { is: isRunning ? "idle" : "closed" };
  if (session.state === "idle" || (session.state === "ended" && !session.isUnattended)) return atRest;
  let steps: Step[];
  try {
    steps = stepsOf(session);
  } catch (error) {
    if (isRunning) return { is: "unknown", why: `an agent's transcript cannot be read: ${errorMessage(error)}` };
    steps = [];
  }

  const turnBegins = steps.findLastIndex(({ type }) => TURN_EVENTS.includes(type));
  const turn = steps[turnBegins];
  if (turn?.error && (isRunning || session.isUnattended)) {
    const message = asText(asRecord(turn.error).message) ?? "";
    const cause = /\b429\b|(usage|rate) limit/i.test(message) ? "a rate or usage limit" : "an API error";
    return { is: "failed", failure: `${cause}: ${message}`, at: turn.at };
  }
  if ((turn && turn.type !== "task_started") || session.state === "ended") return atRest;
  return isRunning ? inTurn(session, steps.slice(turnBegins + 1)) : { is: "dead" };
}

function inTurn({ ask }: Session, steps: Step[]): Activity {
  const finished = new Set(steps.filter(({ type }) => String(type).endsWith("_output")).map((step) => step.call_id));
  const open = steps.filter(({ type, call_id }) => String(type).endsWith("_call") && call_id && !finished.has(call_id));
  const question = open.find(({ name }) => name === QUESTION_TOOL);
  if (question) return { is: "waiting", ask: { kind: "dialog", text: questionOf(question), at: question.at } };
  // An approved command gives its first output within seconds, even if it runs on.
  return ask && open.some(({ at }) => at <= ask.at) ? { is: "waiting", ask } : { is: "busy" };
}

function questionOf(call: Step): string {
  try {
    return questionsText(JSON.parse(String(call.arguments)));
  } catch {
    return "";
  }
}

function stepsOf({ transcript }: Session): Step[] {
  if (!transcript) throw new Error("Codex names none");
  const steps = lastEntries(transcript)
    .filter(({ type }) => type === "event_msg" || type === "response_item")
    .map(({ payload, timestamp }) => ({ ...asRecord(payload), at: Date.parse(String(timestamp)) }));
  if (steps.length === 0 || steps.some(({ at }) => Number.isNaN(at))) throw new Error("its format is unknown");
  return steps;
}
