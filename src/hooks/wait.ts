import { readFileSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { runnerOf } from "../agents/connections.ts";
import { markOf } from "../agents/marks.ts";
import { PROGRAMS } from "../agents/programs.ts";
import { type Ask, isAlive, loadSession, type Session, waiterFile } from "../agents/sessions.ts";
import type { Activity } from "../agents/types.ts";
import { openBoard } from "../app/board/open.ts";
import { ifPresent, writeAtomically } from "../system/files.ts";
import { Board } from "../workspace/board.ts";
import { entriesFile } from "../workspace/entries.ts";
import { takeAnswer, takeWaking } from "../workspace/inbox.ts";
import type { Call } from "./call.ts";
import { neighboursOf, record } from "./note.ts";

const TICK = 500;
/** For messages that cannot be delivered yet. Each try may start the agent's program. */
const TICKS_BETWEEN_TRIES = 30;
/** The hook that makes a session's record starts at the same moment as this one. */
const TICKS_FOR_RECORD = 120;

/** What an idle agent is to be woken with. Null once there is nobody to wake. */
export async function waitForMessages(call: Call): Promise<string | null> {
  const { context, input, isUnattended } = call;
  if (isUnattended) return null;
  // The person has just opened it, and may have other plans. What is there already is in the briefing.
  const { board, by } = openBoard(context);
  const known = input.hook_event_name === "SessionStart" ? board.summary.wakingFor(by) : [];
  let givesWay = false;
  for await (const session of whileMessagesWait(call, known)) {
    // It may be the answer to another agent's question in this workspace, so that one gets the first try.
    givesWay =
      !givesWay && neighboursOf(call, session).some((other) => other.ask?.kind === "question" && isAlive(other));
    if (givesWay) continue;
    if (!(await mayWake(call))) continue;
    if (session.state === "working" && (await activityOf(call, session))?.is !== "idle") continue;
    const messages = takeWaking(context.home, session.workspace, context.now());
    if (!messages) continue;
    record(call, { type: "wake" });
    return messages;
  }
  return null;
}

/** The person's answer to `ask`. Null once it is no longer the question shown. */
export async function waitForAnswer(call: Call, ask: Ask): Promise<string | null> {
  const { home, now } = call.context;
  for await (const session of whileMessagesWait(call, [], ({ ask: shown }) => shown?.at === ask.at)) {
    const activity = await activityOf(call, session);
    if (activity?.is !== "waiting" || activity.ask?.at !== ask.at) continue;
    const answer = takeAnswer(home, session.workspace, { since: ask.at, about: markOf(ask.kind, ask.at) }, now());
    if (answer) return answer;
  }
  return null;
}

/**
 * Yields the session whenever its inbox has a waking message that is not `known`. It ends when the agent does, when a
 * newer hook has taken this one's place, or when `goesOn` says so.
 */
async function* whileMessagesWait(call: Call, known: string[], goesOn = (_: Session) => true): AsyncGenerator<Session> {
  const { home } = call.context;
  const place = waiterFile(home, call.id);
  writeAtomically(place, String(process.pid), { durable: false });
  let boardSeen: string | undefined;
  let nextTry = Number.POSITIVE_INFINITY;
  for (let tick = 1; ; tick++) {
    await sleep(TICK);
    if (ifPresent(() => readFileSync(place, "utf8")) !== String(process.pid)) return;
    const session = loadSession(home, call.id);
    if (session?.pid !== call.pid && tick < TICKS_FOR_RECORD) continue;
    if (session?.pid !== call.pid || !isAlive(session) || !goesOn(session)) return;

    const stats = statSync(entriesFile(home), { throwIfNoEntry: false });
    const boardNow = `${stats?.size} ${stats?.mtimeMs} ${session.at}`;
    if (boardNow === boardSeen && tick < nextTry) continue;
    boardSeen = boardNow;
    const hasNews = new Board(home).summary.wakingFor(session.workspace).some((id) => !known.includes(id));
    nextTry = hasNews ? tick + TICKS_BETWEEN_TRIES : Number.POSITIVE_INFINITY;
    if (hasNews) yield session;
  }
}

/** A config that cannot be read may be one that says no. */
async function mayWake({ context }: Call): Promise<boolean> {
  const { loadConfig } = await import("../config/load.ts");
  try {
    return loadConfig(context.home).agents.wake;
  } catch {
    return false;
  }
}

/** By the program's own word, since no hook tells of Esc. Undefined if it cannot be asked just now. */
async function activityOf({ context }: Call, { program, id }: Session): Promise<Activity | undefined> {
  const { home, secrets, now } = context;
  const watcher = await PROGRAMS[program].watcher();
  const newest = () => [loadSession(home, id) ?? []].flat();
  const sightings = await watcher.look(runnerOf(home, secrets, program), newest, now()).catch(() => []);
  return sightings.find((sighting) => sighting.id === id)?.activity;
}
