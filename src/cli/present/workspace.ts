import * as blockers from "../../app/board/blockers.ts";
import * as claims from "../../app/board/claims.ts";
import * as messages from "../../app/board/messages.ts";
import { history, workspaces } from "../../app/board/views.ts";
import * as words from "../../app/board/words.ts";
import { parseLimit } from "../../app/input.ts";
import { formatDuration, HOUR, parseDuration } from "../../system/duration.ts";
import { UserError } from "../../system/errors.ts";
import { oneLine, printable } from "../../system/text.ts";
import type { Board } from "../../workspace/board.ts";
import { describeMessage, describeWorkspace, messageJson, workspaceJson } from "../../workspace/describe.ts";
import type { Message } from "../../workspace/messages.ts";
import type { Shell } from "../shell.ts";

interface Options {
  as?: string;
  on?: string;
  to?: string;
  wait?: string | true;
  force?: boolean;
  peek?: boolean;
  json?: boolean;
  limit?: string;
}

/** While it waits, standard output is kept for the answer alone. */
export async function block(shell: Shell, options: Options, reason: string): Promise<void> {
  const duration = options.wait === undefined ? null : parseWait(options.wait);
  const blocked = blockers.block(shell, reason, options);
  if (duration === null) return shell.terminal.print(words.blockedWords(blocked));
  shell.terminal.warn(
    `${blocked.name} is blocked, and waits up to ${formatDuration(duration)} for the owner's answer.`,
  );
  const awaited = await blockers.awaitAnswer(shell, duration, options);
  if (awaited.outcome !== "answered") {
    const state = awaited.outcome === "cleared" ? "no longer" : "still";
    const mend = "Look for messages with: heartbeat workspace inbox";
    throw new UserError(`No answer came. ${blocked.name} is ${state} blocked.`, { mend, exitCode: 1 });
  }
  shell.terminal.print(printable(awaited.text));
  if (await wasPrinted()) awaited.accept();
}

export function unblock(shell: Shell, options: Options): void {
  shell.terminal.print(words.unblockedWords(blockers.unblock(shell, options)));
}

export function post(shell: Shell, options: Options, text: string): void {
  const posted = messages.post(shell, text, options);
  const warning = words.postedWarning(posted);
  shell.terminal.print(words.postedWords(posted));
  if (warning) shell.terminal.warn(warning);
}

export function claim(shell: Shell, options: Options, work: string): void {
  shell.terminal.print(words.heldWords(claims.claim(shell, work, options)));
}

export function done(shell: Shell, options: Options, text: string): void {
  shell.terminal.print(words.doneWords(claims.done(shell, text, options)));
}

export function list(shell: Shell, { json }: Options): void {
  const all = workspaces(shell);
  const lines = () => all.map((workspace) => describeWorkspace(workspace, shell.now()));
  if (json) shell.terminal.json(all.map(workspaceJson));
  else shell.terminal.print(lines().join("\n") || words.NO_WORKSPACES);
}

export async function inbox(shell: Shell, options: Options): Promise<void> {
  const unread = messages.inbox(shell, options);
  show(shell, unread, options, words.nothingUnread(unread));
  if (unread.remaining > 0) {
    shell.terminal.warn(`${unread.remaining} more are unread: run this again${options.peek ? " without --peek" : ""}.`);
  }
  if (!options.peek && (await wasPrinted())) unread.markRead();
}

export function log(shell: Shell, options: Options): void {
  const limit = parseLimit(options.limit ?? (options.json ? "1000" : "50"));
  const newest = history(shell, limit);
  show(shell, newest, options, "Nothing has happened on the board yet.");
  if (!newest.isWhole) shell.terminal.warn(`These are the last ${limit}. For the whole history, add --limit all.`);
}

function show(shell: Shell, read: { board: Board; messages: Message[] }, { json }: Options, ifNone: string): void {
  const lines = () => read.messages.map((message) => describeMessage(read.board, message, shell.now()));
  if (json) shell.terminal.json(read.messages.map((message) => messageJson(read.board, message)));
  else shell.terminal.print(lines().join("\n") || ifNone);
}

function parseWait(typed: string | true): number {
  const duration = typed === true ? HOUR : parseDuration(typed);
  if (duration !== null) return duration;
  throw new UserError(`--wait is "${oneLine(typed.toString())}", which is not a duration.`, {
    mend: "Write one like 10m, and put the reason before --wait.",
  });
}

/** Writes finish in order, so an empty one tells whether those before it got through. */
function wasPrinted(): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write("", (error) => resolve(!error)));
}
