import { KINDS } from "../ledger/kinds.ts";
import { hasNews, isOpen } from "../ledger/ledger.ts";
import { reasonOf, removeMute, saveMute } from "../ledger/mutes.ts";
import { loadLedger } from "../ledger/store.ts";
import { subjectOf } from "../ledger/target.ts";
import { formatDuration, parseDuration } from "../system/duration.ts";
import { UserError } from "../system/errors.ts";
import { shorten } from "../system/text.ts";
import type { Context } from "./context.ts";

/** Mutes an open finding, and gives a sentence that says so. `duration` is as the user typed it. */
export function mute(
  context: Context,
  typedId: string,
  { duration, by }: { duration?: string; by?: string } = {},
): string {
  const id = parseId(typedId);
  const span = duration === undefined ? null : parseDuration(duration);
  if (duration !== undefined && !span) {
    throw new UserError(`"${shorten(duration, 40)}" is not a duration.`, { mend: "Write one like 30m, 4h or 2d." });
  }
  const open = loadLedger(context.home).findings.filter(isOpen);
  const entry = open.find((candidate) => candidate.id === id);
  if (!entry) {
    const mend = open[0] ? `Ids look like ${open[0].id}; heartbeat status lists them.` : "Nothing is open right now.";
    throw new UserError(`No open finding has the id "${id}".`, { mend });
  }
  // A mute covers what the user was shown. News that waits for delivery must still reach them.
  const { finding } = entry;
  // Work in progress is the exception: its news is silent, and may be all that the user wants to mute.
  const marks = KINDS[finding.kind].sounds === "stalled" ? finding.marks : (entry.listed ?? finding.marks);
  const name = shorten([entry.scope.repo, subjectOf(finding.target)].filter(Boolean).join(" "), 100);
  if (hasNews(finding.marks, marks) && (!span || finding.target.workspace)) {
    throw new UserError(`${name} has news that was not sent yet.`, {
      mend: "Mute it after the next message.",
      exitCode: 1,
    });
  }
  const reason = finding.target.workspace && reasonOf(finding);
  saveMute(context.home.mutes, { id, marks, until: span && context.now() + span, by: by ?? null, reason });
  return `Muted ${name} ${span ? `for ${formatDuration(span)}` : "until it is resolved or has news"}.`;
}

export function unmute(context: Context, typedId: string): string {
  const id = parseId(typedId);
  if (removeMute(context.home.mutes, id)) return `Unmuted ${id}.`;
  throw new UserError(`Nothing with the id "${id}" is muted.`, {
    mend: "heartbeat status lists what is, with ids like k3f9a.",
  });
}

/** An id as it is copied from a message: `k3f9a`, `[k3f9a]` or `/mute_k3f9a`. */
export function parseId(typed: string): string {
  const id = /^(?:\[|\/(?:(?:un)?mute|show)_)?([a-z0-9]{1,40})\]?$/.exec(typed.trim().toLowerCase())?.[1];
  if (id) return id;
  throw new UserError(`"${shorten(typed, 40)}" is not an id.`, {
    mend: "Ids look like k3f9a; heartbeat status lists them.",
  });
}
