import * as blockers from "../app/board/blockers.ts";
import * as claims from "../app/board/claims.ts";
import * as messages from "../app/board/messages.ts";
import * as views from "../app/board/views.ts";
import * as words from "../app/board/words.ts";
import type { Context } from "../app/context.ts";
import { untrusted } from "../system/untrusted.ts";
import { describeWorkspace } from "../workspace/describe.ts";
import { fitMessages } from "../workspace/inbox.ts";

/** Room for the longest finding. Clients cut a far longer result, and what they cut would be marked read unseen. */
const LONGEST_INBOX = 16_000;

export function workspaces(context: Context): string {
  const lines = views.workspaces(context).map((workspace) => describeWorkspace(workspace, context.now()));
  return lines.length > 0 ? untrusted("workspaces", lines.join("\n")) : words.NO_WORKSPACES;
}

export function inbox(context: Context): string {
  const unread = messages.inbox(context);
  const { text, shown } = fitMessages(unread.board, unread.messages, LONGEST_INBOX, context.now());
  unread.markRead(shown.length);
  return text || words.nothingUnread(unread);
}

export function claim(context: Context, work: string): string {
  return words.heldWords(claims.claim(context, work));
}

export function done(context: Context, text?: string): string {
  return words.doneWords(claims.done(context, text));
}

export function block(context: Context, reason: string): string {
  return words.blockedWords(blockers.block(context, reason));
}

export function unblock(context: Context): string {
  return words.unblockedWords(blockers.unblock(context));
}

export function post(context: Context, text: string, to?: string): string {
  const posted = messages.post(context, text, { to });
  return [words.postedWords(posted), words.postedWarning(posted)].filter(Boolean).join(" ");
}
