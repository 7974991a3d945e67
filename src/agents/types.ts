import type { Connection } from "./connections.ts";
import type { Ask, Session } from "./sessions.ts";

export type Environment = Record<string, string | undefined>;

/** What a program writes to a hook's standard input. Nothing in it can be relied on. */
export type HookInput = Record<string, unknown>;

export type HookEvent =
  /** `wake` is a prompt that heartbeat sent, and `answered` the end of a question. */
  | { type: "start" | "prompt" | "wake" | "answered" | "stop" | "interrupt" | "end" }
  | { type: "ask"; ask: Omit<Ask, "at"> }
  | { type: "failure"; failure: string };

/** How a program's hooks speak. It is loaded on every hook, so it imports no library. */
export interface Dialect {
  /** `name` is the workspace's, where the agent was started with one. */
  caller(input: HookInput, env: Environment): { pid: number; isUnattended: boolean; name?: string };
  /** Null for one that changes nothing. */
  event(input: HookInput, isUnattended: boolean): HookEvent | null;
  /** The output that makes an agent go on with `text`, when it was about to stop. */
  carryOn(text: string): object;
  /** The output that answers the question in `input`, where the program allows that. */
  answer?(input: HookInput, text: string): object;
}

export type Activity =
  | { is: "idle" | "busy" | "closed" | "dead" }
  /** `ask` is missing where no hook told what the prompt is. */
  | { is: "waiting"; ask?: Ask }
  | { is: "failed"; failure: string; at: number }
  | { is: "unknown"; why: string };

/** What an agent is doing now. One that was started before `connect` has no session. */
export type Sighting = { id: string; activity: Activity } & ({ session: Session } | { session?: never; cwd: string });

/** Starts the connected program, and gives what it printed. Throws if it fails. */
export type Run = (...parameters: string[]) => Promise<string>;

export interface Watcher {
  /** Throws where the program cannot be asked. `run` is null if none is running. `sessions` reads the newest records. */
  look(run: Run | null, sessions: () => Session[], now: number): Promise<Sighting[]>;
  /** For a program whose idle agents have no hook waiting. */
  wake?(run: Run, session: Session): Promise<void>;
}

/** A change to a file of the user's. Both functions throw if the text cannot be understood. */
export interface Edit {
  path: string;
  /** What `add` does, as a clause. */
  summary: string;
  /** Gives `text` itself if there is nothing to add. */
  add(text: string): string;
  /** Keeps what the user had `before` it was added. */
  remove(text: string, before: string): string;
}

/** All that connects a program. */
export interface Plan {
  /** The script that starts heartbeat, which the program's settings name. */
  launcher: string;
  /** A folder that is heartbeat's alone, with the launcher and `files` in it. */
  folder: string;
  /** What that folder is, as a clause. */
  summary: string;
  files: Record<string, string>;
  edits: Edit[];
  /** What the user has left to do. */
  nextStep: string;
}

export interface Installer {
  /** The variable that moves the program's settings, and their usual place. */
  settings: { variable: string; folder: string };
  plan(connection: Pick<Connection, "settings" | "shared">, board: string): Plan;
  /** What keeps the hooks from running although they are in place, with its mend. */
  obstacle(settings: string): { text: string; mend: string } | null;
}
