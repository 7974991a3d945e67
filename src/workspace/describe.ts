import { formatDuration } from "../system/duration.ts";
import { printable, shorten } from "../system/text.ts";
import { formatMoment } from "../system/time.ts";
import type { Board, Workspace } from "./board.ts";
import type { Reference } from "./entries.ts";
import type { Message } from "./messages.ts";
import { referenceText } from "./reference.ts";

const LONGEST_REASON = 300;

export function describeWorkspace({ name, lastSeen, claims, blocker }: Workspace, now: number): string {
  const age = (since: number) => formatDuration(now - since);
  const lines = [`${name} · last seen ${age(lastSeen)} ago`];
  if (blocker) {
    lines.push(
      `  blocked for ${age(blocker.since)}${waitingOn(blocker.on)}: ${shorten(blocker.reason, LONGEST_REASON)}`,
    );
  }
  for (const { work, since } of claims) lines.push(`  working for ${age(since)} on: ${work}`);
  return printable(lines.join("\n"));
}

/** A workspace's name is in brackets and further lines are indented, so that no text can pass for the owner's. */
export function describeMessage(board: Board, message: Message, now: number): string {
  const text = "text" in message && message.text ? `: ${printable(message.text).replaceAll("\n", "\n    ")}` : "";
  return `${formatMoment(message.at, now, undefined)} ${whoDidWhat(board, message)}${text}`;
}

function whoDidWhat(board: Board, message: Message): string {
  const name = (id: string) => `[${board.nameOf(id)}]`;
  switch (message.type) {
    case "post":
      return `${name(message.by)} to ${message.to ? name(message.to) : "everyone"}`;
    case "block":
      return `${name(message.by)} is blocked${waitingOn(message.on)}`;
    case "unblock":
      return `${name(message.by)} is no longer blocked`;
    case "claim":
      return `${name(message.by)} ${message.to ? `took over from ${name(message.to)}` : "claimed"}`;
    case "done":
      return `${name(message.by)} is done`;
    case "tell":
      return `The owner to ${name(message.to)}`;
    case "clear":
      return `A beat cleared the blocker of ${name(message.to)}`;
  }
}

function waitingOn(on: Reference | null | undefined): string {
  return on ? ` on ${referenceText(on)}` : "";
}

// Scripts depend on the shapes below.

export function workspaceJson({ name, path, lastSeen, claims, blocker }: Workspace) {
  return {
    name,
    path,
    lastSeen: stamp(lastSeen),
    claims: claims.map(({ work, since }) => ({ work, since: stamp(since) })),
    blocker: blocker && {
      reason: blocker.reason,
      on: blocker.on && referenceText(blocker.on),
      since: stamp(blocker.since),
    },
  };
}

export function messageJson(board: Board, message: Message) {
  return {
    id: message.id,
    at: stamp(message.at),
    type: message.type,
    from: "by" in message ? board.nameOf(message.by) : null,
    to: "to" in message && message.to ? board.nameOf(message.to) : null,
    text: ("text" in message && message.text) || "",
    on: "on" in message && message.on ? referenceText(message.on) : null,
  };
}

function stamp(instant: number): string {
  return new Date(instant).toISOString();
}
