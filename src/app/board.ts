import type { Shell as Context } from "../cli/shell.ts";
import { formatDuration } from "../system/duration.ts";
import { UserError } from "../system/errors.ts";
import { counted, oneLine, someOf } from "../system/text.ts";
import { Board } from "../workspace/board.ts";
import { claimWork } from "../workspace/claims.ts";
import { diskOf, findClone, isClone } from "../workspace/clones.ts";
import { describeMessage, describeWorkspace, messageJson, workspaceJson } from "../workspace/describe.ts";
import type { Reference } from "../workspace/entries.ts";
import { type Message, readHistory, readInbox } from "../workspace/messages.ts";
import { parseReference, referenceText } from "../workspace/reference.ts";
import { parseLimit, storable } from "./input.ts";

const LONGEST_NAME = 500;

export interface WorkspaceOptions {
  as?: string;
  on?: string;
  to?: string;
  force?: boolean;
  json?: boolean;
  limit?: string;
}

export function block(context: Context, options: WorkspaceOptions, typed: string): void {
  const text = oneLine(storable(context, "reason", typed));
  const on = options.on === undefined ? undefined : requireReference(options.on);
  const { board, by } = openBoard(context, options);
  // Saying the same again is not news, and does not restart the wait.
  const raised = board.summary.members.get(by)?.blocker;
  const isRepeat = raised?.reason === text && raised.on?.repo === on?.repo && raised.on?.number === on?.number;
  if (!isRepeat) board.record({ type: "block", by, text, on, disk: diskOf(by) }, context.now());
  const until = on ? `${referenceText(on)} is closed, or you run` : "you run";
  context.terminal.print(`${board.nameOf(by)} is blocked. Beats report it until ${until}: heartbeat workspace unblock`);
}

export function unblock(context: Context, options: WorkspaceOptions): void {
  const { board, by } = openBoard(context, options);
  const wasBlocked = Boolean(board.summary.members.get(by)?.blocker);
  if (wasBlocked) board.record({ type: "unblock", by }, context.now());
  context.terminal.print(`${board.nameOf(by)} ${wasBlocked ? "is no longer" : "was not"} blocked.`);
}

export function post(context: Context, options: WorkspaceOptions, typed: string): void {
  const text = storable(context, "message", typed);
  const { board, by } = openBoard(context, options);
  const to = options.to === undefined ? undefined : workspaceNamed(context, board, options.to);
  board.record({ type: "post", by, to, text }, context.now());
  context.terminal.print(`Posted to ${to ? board.nameOf(to) : "everyone"}.`);
  if (to && !board.summary.members.has(to)) {
    const names = board.workspaces().map(({ name }) => name);
    context.terminal.warn(`${to} has not used the board yet, so the message waits. Known: ${someOf(names, 10)}.`);
  }
}

export function claim(context: Context, options: WorkspaceOptions, typed: string): void {
  const text = oneLine(storable(context, "name of the work", typed, LONGEST_NAME));
  const reference = parseReference(text);
  const work = reference ? referenceText(reference) : text;
  const { board, by } = openBoard(context, options);
  const { won, previous } = claimWork(board, by, work, Boolean(options.force), context.now());
  const holder = previous && board.nameOf(previous.holder);
  if (previous && !won) {
    throw new UserError(
      `${holder} has held "${previous.work}" for ${formatDuration(context.now() - previous.since)}.`,
      {
        mend: "Choose other work, or take it over with --force.",
        exitCode: 1,
      },
    );
  }
  context.terminal.print(`${board.nameOf(by)} holds "${work}"${holder ? `, taken over from ${holder}` : ""}.`);
}

export function done(context: Context, options: WorkspaceOptions, typed: string): void {
  const text = typed.trim() ? storable(context, "message", typed) : undefined;
  const { board, by } = openBoard(context, options);
  const claims = counted(board.summary.claimsOf(by).length, "claim");
  const blocker = board.summary.members.get(by)?.blocker ? " and its blocker" : "";
  board.record({ type: "done", by, text }, context.now());
  context.terminal.print(`${board.nameOf(by)} is done, and released ${claims}${blocker}.`);
}

export function list({ home, terminal, now }: Context, { json }: WorkspaceOptions): void {
  const workspaces = new Board(home).workspaces();
  const lines = () => workspaces.map((workspace) => describeWorkspace(workspace, now()));
  if (json) terminal.json(workspaces.map(workspaceJson));
  else terminal.print(lines().join("\n") || "No workspace has used the board yet.");
}

export async function inbox(context: Context, options: WorkspaceOptions): Promise<void> {
  const { board, by } = openBoard(context, options);
  const { messages, remaining, readUpTo } = readInbox(board, by, context.now());
  show(context, board, messages, options, `No unread messages for ${board.nameOf(by)}.`);
  if (remaining > 0) context.terminal.warn(`${remaining} more are unread: run this again.`);
  if (readUpTo && (await wasPrinted())) board.record({ type: "read", by, upTo: readUpTo }, context.now());
}

export function log(context: Context, options: WorkspaceOptions): void {
  const limit = parseLimit(options.limit ?? (options.json ? "1000" : "50"));
  const board = new Board(context.home);
  const { messages, isWhole } = readHistory(board, limit);
  show(context, board, messages, options, "Nothing has happened on the board yet.");
  if (!isWhole) context.terminal.warn(`These are the last ${limit}. For the whole history, add --limit all.`);
}

function show(context: Context, board: Board, messages: Message[], { json }: WorkspaceOptions, ifNone: string): void {
  const lines = () => messages.map((message) => describeMessage(board, message, context.now()));
  if (json) context.terminal.json(messages.map((message) => messageJson(board, message)));
  else context.terminal.print(lines().join("\n") || ifNone);
}

/** Writes finish in order, so an empty one tells whether those before it got through. */
function wasPrinted(): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write("", (error) => resolve(!error)));
}

/** The board, and the id of the workspace that is using it. */
function openBoard(context: Context, options: WorkspaceOptions): { board: Board; by: string } {
  const board = new Board(context.home);
  const name = options.as ?? (context.env.HEARTBEAT_WORKSPACE?.trim() || undefined);
  return { board, by: name === undefined ? findClone(context.cwd) : workspaceNamed(context, board, name) };
}

/** Any name that `list` shows means that workspace, and any other is the name of a new one. */
function workspaceNamed(context: Context, board: Board, typed: string): string {
  const name = oneLine(storable(context, "workspace name", typed, LONGEST_NAME));
  const ids = board.find(name);
  if (ids.length > 1) {
    const names = ids.map((id) => board.nameOf(id));
    throw new UserError(`"${name}" fits ${ids.length} workspaces.`, { mend: `Use one of: ${someOf(names, 10)}.` });
  }
  if (ids.length === 0 && isClone(name)) {
    throw new UserError(`No clone at ${name} has used the board.`, { mend: "Use a name that does not start with /." });
  }
  return ids[0] ?? name;
}

function requireReference(typed: string): Reference {
  const reference = parseReference(typed);
  if (reference) return reference;
  throw new UserError(`--on is "${oneLine(typed)}", which is not an issue or a pull request.`, {
    mend: "Write one like acme/app#23, or paste its link.",
  });
}
