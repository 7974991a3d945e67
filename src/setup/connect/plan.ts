import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { join as commandLine } from "shlex";
import { type Connection, loadConnection } from "../../agents/connections.ts";
import { PROGRAMS, type ProgramName } from "../../agents/programs.ts";
import type { Edit, Plan } from "../../agents/types.ts";
import type { Context } from "../../app/context.ts";
import { resolvePath } from "../../config/home.ts";
import { folderHolding, startCommand } from "../../schedule/command.ts";
import { errorMessage, UserError } from "../../system/errors.ts";
import { ifPresent, readText } from "../../system/files.ts";
import { entryScript } from "../install/job.ts";

const BYTE_ORDER_MARK = /^\ufeff/;

/** A file of the user's: as it is, as it would be without heartbeat, and with. Null is no file. */
export interface Change {
  edit: Edit;
  now: string | null;
  before: string | null;
  after: string;
}

/** A connection as the user's shell would make it now. One that is shared stays so, or a repeat would give files away. */
export async function newConnection(context: Context, program: ProgramName, asShared: boolean): Promise<Connection> {
  const { env, cwd, home } = context;
  const shared = asShared || Boolean(loadConnection(home, program)?.shared);
  const { variable, folder } = (await PROGRAMS[program].installer()).settings;
  const named = env[variable]?.trim();
  const settings = resolvePath(named || folder, cwd);
  const foundIn = folderHolding(program, env) ?? "";
  return { program, shared, settings, foundIn, env: named ? { [variable]: settings } : {}, edited: {} };
}

export async function planOf({ home }: Context, connection: Connection): Promise<Plan> {
  return (await PROGRAMS[connection.program].installer()).plan(connection, home.board);
}

/** By path. */
export function ownFiles({ home, env }: Context, { folder, launcher, files }: Plan): Record<string, string> {
  const launch = { node: process.execPath, script: entryScript(), home: home.root, programs: ["gh"], env };
  const start = commandLine(startCommand(launch));
  return {
    [launcher]: `#!/bin/sh\n# Written by heartbeat connect.\nexec ${start} "$@"\n`,
    ...Object.fromEntries(Object.entries(files).map(([name, text]) => [join(folder, name), text])),
  };
}

/** Throws if any of the files cannot be understood, before anything is written. */
export function changesOf({ home }: Context, { program }: Connection, { edits }: Plan): Change[] {
  const edited = loadConnection(home, program)?.edited ?? {};
  return edits.map((edit) => {
    const now = readExactly(edit.path);
    // Writing would put a file in the link's place.
    if (now === null && lstatSync(edit.path, { throwIfNoEntry: false })) throw leftAlone(edit, "it links to no file");
    return { edit, now, before: without(edit, now, edited[edit.path]), after: applying(edit, now ?? "", edit.add) };
  });
}

/** A file that nobody has touched since gets its old text back, to the byte. */
export function without(
  edit: Edit,
  now: string | null,
  known: Connection["edited"][string] | undefined,
): string | null {
  if (now === null) return null;
  if (now === known?.after) return known.before;
  // Without a record, all that is there is the user's own.
  const before = known ? (known.before ?? "") : now;
  return applying(edit, now, (text) => edit.remove(text, before.replace(BYTE_ORDER_MARK, "")));
}

export function readExactly(path: string): string | null {
  // It refuses what is too large or not UTF-8, but tidies the text.
  readText(path);
  return ifPresent(() => readFileSync(path, "utf8"));
}

function applying(edit: Edit, text: string, change: (text: string) => string): string {
  try {
    return (BYTE_ORDER_MARK.exec(text)?.[0] ?? "") + change(text.replace(BYTE_ORDER_MARK, ""));
  } catch (error) {
    // A parser goes on to quote the file, which may hold keys.
    const why = error instanceof SyntaxError ? "it is not valid JSON" : errorMessage(error).split("\n\n")[0];
    throw leftAlone(edit, why);
  }
}

function leftAlone({ path }: Edit, why = ""): UserError {
  return new UserError(`${path} was left alone, and nothing was changed: ${why}`, {
    mend: "Mend that file, and run this again.",
  });
}
