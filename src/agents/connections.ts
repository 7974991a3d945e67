import { existsSync, readFileSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Home } from "../config/home.ts";
import type { Secrets } from "../config/secrets.ts";
import { errorMessage, UserError } from "../system/errors.ts";
import { ifPresent, writeAtomically } from "../system/files.ts";
import { oneLine, shorten } from "../system/text.ts";
import { PROGRAM_NAMES, type ProgramName } from "./programs.ts";
import type { Run } from "./types.ts";

const TIMEOUT = 20_000;

/** What `connect` did. It is the user's data, so it is kept outside state/. */
export interface Connection {
  program: ProgramName;
  shared: boolean;
  /** The program's own folder. */
  settings: string;
  /** Where the user's shell found the program, which a scheduler's PATH may lack. */
  foundIn: string;
  /** The variable that named `settings`, if one did. */
  env: Record<string, string>;
  /** By path: the text of each edited file without and with the edit. `before` is null if there was no file. */
  edited: Record<string, { before: string | null; after: string }>;
}

export function agentsFolder(home: Home): string {
  return join(home.root, "connected");
}

function fileOf(home: Home, program: ProgramName): string {
  return join(agentsFolder(home), `${program}.json`);
}

export function connectedPrograms(home: Home): ProgramName[] {
  return PROGRAM_NAMES.filter((program) => existsSync(fileOf(home, program)));
}

/** Null if the program is not connected. */
export function loadConnection(home: Home, program: ProgramName): Connection | null {
  const path = fileOf(home, program);
  try {
    const connection: Connection | null = ifPresent(() => JSON.parse(readFileSync(path, "utf8")));
    if (connection && !(connection.settings && connection.edited)) throw new Error("it is incomplete");
    return connection;
  } catch (error) {
    throw new UserError(`${path} cannot be read: ${errorMessage(error)}.`, {
      mend: `Delete it, and run: heartbeat connect ${program}`,
      exitCode: 1,
    });
  }
}

export function saveConnection(home: Home, connection: Connection): void {
  writeAtomically(fileOf(home, connection.program), `${JSON.stringify(connection, null, 2)}\n`);
}

export function forgetConnection(home: Home, program: ProgramName): void {
  rmSync(fileOf(home, program), { force: true });
}

/** Starts a connected program as the user would, but without heartbeat's secrets. */
export function runnerOf(home: Home, secrets: Secrets, program: ProgramName, signal?: AbortSignal): Run {
  return async (...parameters) => {
    const { runProcess } = await import("../system/process.ts");
    const connection = loadConnection(home, program);
    const inherited = secrets.childEnvironment();
    // A program from npm moves with each upgrade of Node.
    const PATH = [connection?.foundIn, inherited.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter);
    const env = { ...inherited, ...connection?.env, PATH };
    const result = await runProcess([program, ...parameters], { env, cwd: home.root, timeout: TIMEOUT, signal });
    if (result.exitCode === 0) return result.stdout;
    const why = {
      exited: `failed: ${shorten(oneLine(secrets.redact(result.stderr)), 200) || `exit code ${result.exitCode}`}`,
      "not-started": "could not be started",
      timeout: "did not answer in time",
      overflow: "printed too much",
    }[result.outcome];
    throw new Error(`"${program} ${parameters[0]}" ${why}`);
  };
}
