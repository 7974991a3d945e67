import { chmodSync, existsSync, rmSync } from "node:fs";
import { writeFileSync } from "atomically";
import { connectedPrograms, forgetConnection, loadConnection, saveConnection } from "../../agents/connections.ts";
import { PROGRAM_NAMES, PROGRAMS, type ProgramName } from "../../agents/programs.ts";
import { forgetSession, loadSessions } from "../../agents/sessions.ts";
import type { Context } from "../../app/context.ts";
import { loadConfig } from "../../config/load.ts";
import { folderHolding } from "../../schedule/command.ts";
import { UserError } from "../../system/errors.ts";
import { ensureFolder, writeAtomically } from "../../system/files.ts";
import { changesOf, newConnection, ownFiles, planOf, readExactly, without } from "./plan.ts";

interface ConnectOptions {
  /** Leaves out the private files and memory. */
  shared?: boolean;
}

/** Those on PATH. None is started. */
export function installedPrograms({ env }: Pick<Context, "env">): { name: ProgramName; title: string }[] {
  return PROGRAM_NAMES.filter((name) => folderHolding(name, env)).map((name) => ({
    name,
    title: PROGRAMS[name].title,
  }));
}

/** Gives the lines that say what changed. */
export async function connect(
  context: Context,
  name: ProgramName,
  { shared = false }: ConnectOptions = {},
): Promise<string[]> {
  const { home } = context;
  const { title } = PROGRAMS[name];
  const connection = await newConnection(context, name, shared);
  if (!connection.foundIn) {
    throw new UserError(`There is no ${name} on PATH.`, { mend: `Install ${title}, or add its folder to PATH.` });
  }
  const connectedAt = loadConnection(home, name)?.settings ?? connection.settings;
  if (connectedAt !== connection.settings) {
    throw new UserError(
      `${title} is connected with its settings in ${connectedAt}, and heartbeat follows only one such folder.`,
      {
        mend: `First run: heartbeat disconnect ${name}`,
      },
    );
  }
  const plan = await planOf(context, connection);
  const changes = changesOf(context, connection, plan);
  const files = Object.entries(ownFiles(context, plan)).filter(([path, text]) => readExactly(path) !== text);

  // The record comes first, so that `disconnect` can undo a run that was cut short.
  const edited = Object.fromEntries(changes.map(({ edit, before, after }) => [edit.path, { before, after }]));
  saveConnection(home, { ...connection, edited });
  // A sandbox can be opened only to a folder that exists.
  ensureFolder(home.board);
  for (const [path, text] of files) writeAtomically(path, text);
  chmodSync(plan.launcher, 0o700);
  const made = changes.filter(({ now, after }) => now !== after);
  for (const { edit, now, after } of made) save(edit.path, after, now === null);

  const hasChanged = files.length + made.length > 0;
  const hasOwnHook = changes.some(({ now }) => now?.includes("heartbeat agent context"));
  return [
    hasChanged ? `${title} is connected, in all of your clones.` : `${title} was connected already. Nothing changed.`,
    files.length > 0 && `  Wrote ${plan.folder}: ${plan.summary}.`,
    ...made.map(({ edit }) => `  ${edit.path} now ${edit.summary}.`),
    connection.shared && `Its agents get neither your private files nor memory, until you disconnect ${name}.`,
    "An idle agent is woken for its findings and your answers, which spends its tokens. To stop that, set agents.wake: false.",
    !readsReplies(context) && "To answer agents from Telegram, set telegram.listen: true.",
    hasOwnHook && 'Remove your own hook that runs "heartbeat agent context", or agents will be briefed twice.',
    hasChanged && plan.nextStep,
  ].filter((line) => line !== false);
}

/** What `connect` would write: heartbeat's own files, and what it adds to the user's, without their own text. */
export async function preview(context: Context, name: ProgramName, { shared = false }: ConnectOptions = {}) {
  const plan = await planOf(context, await newConnection(context, name, shared));
  return [
    ...Object.entries(ownFiles(context, plan)).map(([path, text]) => ({ path, text, isAddition: false })),
    ...plan.edits.map(({ path, add }) => ({ path, text: add(""), isAddition: true })),
  ];
}

/** Without a name, every program. Gives the lines that say what changed. */
export async function disconnect(context: Context, name?: ProgramName): Promise<string[]> {
  const lines: string[] = [];
  for (const program of name ? [name] : PROGRAM_NAMES) lines.push(...(await disconnectOne(context, program)));
  return lines.length > 0
    ? lines
    : [name ? `${PROGRAMS[name].title} is not connected.` : "No agent program is connected."];
}

async function disconnectOne(context: Context, program: ProgramName): Promise<string[]> {
  const { home } = context;
  // What is left in a program's settings is found even if heartbeat's home folder was deleted.
  const connection = loadConnection(home, program) ?? (await newConnection(context, program, false));
  const plan = await planOf(context, connection);
  if (!connectedPrograms(home).includes(program) && !existsSync(plan.folder)) return [];
  const changes = plan.edits.flatMap((edit) => {
    const now = readExactly(edit.path);
    const before = without(edit, now, connection.edited[edit.path] ?? { before: "", after: "" });
    return before === now ? [] : [{ path: edit.path, before }];
  });

  for (const { path, before } of changes) {
    if (before === null) rmSync(path);
    else save(path, before, false);
  }
  rmSync(plan.folder, { recursive: true, force: true });
  for (const session of loadSessions(home, program)) forgetSession(home, session);
  forgetConnection(home, program);
  return [
    `${PROGRAMS[program].title} is disconnected.`,
    `  Removed ${plan.folder}.`,
    ...changes.map(({ path }) => `  Took heartbeat's entries out of ${path}.`),
  ];
}

function readsReplies({ home }: Context): boolean {
  try {
    return loadConfig(home).telegram.listen;
  } catch {
    return false;
  }
}

/** A file that exists keeps its mode and its owner, and a link to it stays a link. */
function save(path: string, text: string, isNew: boolean): void {
  if (isNew) writeAtomically(path, text);
  else writeFileSync(path, text);
}
