import { readFileSync, rmSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import type { Home } from "../config/home.ts";
import { ifPresent, listFolder, writeAtomically } from "../system/files.ts";
import { agentsFolder, connectedPrograms } from "./connections.ts";
import { isProgram, type ProgramName } from "./programs.ts";
import type { HookEvent } from "./types.ts";

/** What an agent waits at. A `question` can be answered from the phone, and a `dialog` only in its window. */
export interface Ask {
  kind: "permission" | "question" | "dialog";
  /** The question with its options, or the name of the tool. */
  text: string;
  /** What the tool was asked to do. */
  why?: string;
  at: number;
}

/** One conversation of an agent, as its hooks last told it. Only they write it. */
export interface Session {
  program: ProgramName;
  id: string;
  /** The id on the board. */
  workspace: string;
  /** The real path of the clone, also for a workspace that goes by a name. */
  clone: string;
  /** The process that runs its turns. */
  pid: number;
  /** How many seconds the machine had been up. */
  uptime: number;
  /** A script or an app started it, and has its input and output. */
  isUnattended: boolean;
  transcript?: string;
  /** For a script: the waking messages that were there when it started, and so in its briefing. */
  briefed?: string[];
  /** When a hook last ran. */
  at: number;
  /** No hook tells of Esc or of a kill, so `working` may be out of date. */
  state: "idle" | "working" | "ended";
  /** The latest prompt of this turn, which may have been answered since. */
  ask?: Ask;
  /** The error that ended the last turn. */
  failure?: { text: string; at: number };
}

export function progressAfter(event: HookEvent, at: number): Pick<Session, "state" | "ask" | "failure"> {
  switch (event.type) {
    case "start":
    case "stop":
    case "interrupt":
      return { state: "idle" };
    case "prompt":
    case "wake":
    case "answered":
      return { state: "working" };
    case "ask":
      return { state: "working", ask: { ...event.ask, at } };
    case "failure":
      return { state: "idle", failure: { text: event.failure, at } };
    case "end":
      return { state: "ended" };
  }
}

/** Ids become file names. */
export function isSessionId(id: unknown): id is string {
  return typeof id === "string" && /^\w[\w-]{0,99}$/.test(id);
}

function folderOf(home: Home): string {
  return join(agentsFolder(home), "sessions");
}

/** Null if there is none, or if a crash of the machine left it unfinished. The next hook writes it anew. */
export function loadSession(home: Home, id: string): Session | null {
  const text = ifPresent(() => readFileSync(join(folderOf(home), `${id}.json`), "utf8"));
  try {
    const session: Session = JSON.parse(text ?? "");
    return isProgram(session.program) && session.pid > 0 && typeof session.workspace === "string" ? session : null;
  } catch {
    return null;
  }
}

export function loadSessions(home: Home, program?: ProgramName): Session[] {
  const ids = listFolder(folderOf(home)).flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []);
  return ids.flatMap((id) => loadSession(home, id) ?? []).filter((each) => !program || each.program === program);
}

export function saveSession(home: Home, session: Session): void {
  writeAtomically(join(folderOf(home), `${session.id}.json`), JSON.stringify(session), { durable: false });
}

export function forgetSession(home: Home, { id }: Session): void {
  for (const path of [join(folderOf(home), `${id}.json`), waiterFile(home, id)]) rmSync(path, { force: true });
}

/** Names the one hook that may wait for this session. */
export function waiterFile(home: Home, id: string): string {
  return join(folderOf(home), `${id}.waiter`);
}

export function isAlive(session: Session): boolean {
  // After a restart of the machine, the process id is another program's.
  if (session.state === "ended" || uptime() < session.uptime) return false;
  try {
    return process.kill(session.pid, 0);
  } catch {
    return false;
  }
}

/** Where a connected agent runs, or did in the last week. The latest to be active comes first. */
export function connectedWorkspaces(home: Home): { id: string; clone: string }[] {
  const sessions = connectedPrograms(home).flatMap((program) => loadSessions(home, program));
  const latestFirst = sessions.sort((one, other) => other.at - one.at);
  return latestFirst.map(({ workspace, clone }) => ({ id: workspace, clone }));
}
