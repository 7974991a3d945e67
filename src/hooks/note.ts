import { uptime } from "node:os";
import { asText, withoutSecrets } from "../agents/asks.ts";
import {
  forgetSession,
  isAlive,
  loadSession,
  loadSessions,
  progressAfter,
  type Session,
  saveSession,
} from "../agents/sessions.ts";
import type { HookEvent } from "../agents/types.ts";
import { openBoard } from "../app/board/open.ts";
import { Board } from "../workspace/board.ts";
import { findClone } from "../workspace/clones.ts";
import { joinBoard, takeWaking } from "../workspace/inbox.ts";
import type { Call } from "./call.ts";

/** Records what the agent does, and gives the hook's output. */
export async function note(call: Call): Promise<string> {
  const { context, dialect, input, isUnattended } = call;
  const { home } = context;
  const event = dialect.event(input, isUnattended);
  if (!event) return "";
  // First, so that a board that cannot be read hides nothing that the agent does.
  const session = record(call, event);

  if (event.type === "start" || (event.type === "stop" && isUnattended)) forgetForerunners(call, session, event);
  if (event.type === "start") joinBoard(home, session.workspace, context.now());
  if (event.type === "start" && isUnattended) saveSession(home, { ...session, briefed: wakingFor(call, session) });
  if (event.type === "wake") return takeWaking(home, session.workspace, context.now()) ?? "";
  if (event.type === "stop") return atEndOfTurn(call, session);
  if (session.ask?.kind === "question" && dialect.answer) {
    const answer = await (await import("./wait.ts")).waitForAnswer(call, session.ask);
    if (answer) return JSON.stringify(dialect.answer(input, answer));
  }
  return "";
}

export function record(call: Call, event: HookEvent): Session {
  const { context, connection, input, id, pid, isUnattended } = call;
  const at = context.now();
  const { state, ask, failure } = progressAfter(event, at);
  const before = loadSession(context.home, id);
  const safe = (text: string) => withoutSecrets(text, context.secrets.redact);
  const session: Session = {
    program: connection.program,
    id,
    ...placeOf(call, before),
    pid,
    uptime: Math.floor(uptime()),
    isUnattended,
    transcript: asText(input.transcript_path),
    briefed: before?.briefed,
    at,
    state,
    ask: ask && { ...ask, text: safe(ask.text), why: ask.why && safe(ask.why) },
    failure: failure && { ...failure, text: safe(failure.text) },
  };
  saveSession(context.home, session);
  return session;
}

function placeOf({ context, name }: Call, before: Session | null): Pick<Session, "workspace" | "clone"> {
  try {
    const clone = findClone(context.cwd);
    return { clone, workspace: name ? openBoard(context).by : clone };
  } catch (error) {
    // An agent may have removed its own worktree.
    if (before) return { clone: before.clone, workspace: before.workspace };
    throw error;
  }
}

/** A death there is over once an agent starts, and a script that runs all night leaves few records. */
function forgetForerunners(call: Call, session: Session, { type }: HookEvent): void {
  const gone = neighboursOf(call, session).filter((other) => !isAlive(other));
  const [last] = gone.sort((one, other) => other.at - one.at);
  // A script that is started again after each error stays stuck until one of its runs gets through.
  if (type === "start" && session.isUnattended && last?.isUnattended && last.state !== "working") gone.shift();
  for (const forerunner of gone) forgetSession(call.context.home, forerunner);
}

function atEndOfTurn(call: Call, session: Session): string {
  const { context, dialect } = call;
  if (session.isUnattended && !hasNewsForScript(call, session)) return "";
  const messages = takeWaking(context.home, session.workspace, context.now());
  if (!messages) return "";
  record(call, { type: "wake" });
  return JSON.stringify(dialect.carryOn(messages));
}

/** One more turn replaces what a script prints, so an errand takes neither old messages nor those of an agent beside it. */
function hasNewsForScript(call: Call, session: Session): boolean {
  if (neighboursOf(call, session).some((other) => !other.isUnattended && isAlive(other))) return false;
  return wakingFor(call, session).some((id) => !session.briefed?.includes(id));
}

function wakingFor({ context }: Call, { workspace }: Session): string[] {
  return new Board(context.home).summary.wakingFor(workspace);
}

export function neighboursOf({ context }: Call, { id, workspace }: Session): Session[] {
  return loadSessions(context.home).filter((other) => other.workspace === workspace && other.id !== id);
}
