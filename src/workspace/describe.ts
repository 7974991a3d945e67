import { DAY, formatDuration } from "../system/duration.ts";
import { printable, shorten } from "../system/text.ts";
import { formatMoment } from "../system/time.ts";
import { untrusted } from "../system/untrusted.ts";
import type { Board, Workspace } from "./board.ts";
import type { Reference } from "./format.ts";
import type { Message } from "./messages.ts";
import { OWNER } from "./names.ts";
import { referenceText } from "./reference.ts";

export const LONGEST_REASON = 1000;
const IDLE_AFTER = 7 * DAY;

/** Whether an overview should list it: it is blocked, holds work, or was seen within a week. */
export function isActive({ blocker, claims, lastSeen }: Workspace, now: number): boolean {
  return blocker !== null || claims.length > 0 || now - lastSeen < IDLE_AFTER;
}

export function describeWorkspace(workspace: Workspace, now: number): string {
  const heading = `${workspace.name} · last seen ${formatDuration(now - workspace.lastSeen)} ago`;
  return [heading, ...describeWork(workspace, now)].join("\n  ");
}

/** A line for its blocker, and one for each claim. */
export function describeWork({ claims, blocker }: Workspace, now: number): string[] {
  const age = (since: number) => formatDuration(now - since);
  const lines = claims.map(({ work, since }) => `working for ${age(since)} on: ${work}`);
  if (blocker) {
    lines.unshift(
      `blocked for ${age(blocker.since)}${waitingOn(blocker.on)}: ${shorten(blocker.reason, LONGEST_REASON)}`,
    );
  }
  return lines.map(printable);
}

/** A workspace's name is in brackets and further lines are indented, so that no text can pass for the owner's. */
export function describeMessage(board: Board, message: Message, now: number): string {
  const text = "text" in message && message.text ? `: ${printable(message.text).replaceAll("\n", "\n    ")}` : "";
  return `${formatMoment(message.at, now, undefined)} ${whoDidWhat(board, message)}${text}`;
}

/** For a model: what another workspace wrote is marked as data. A finding's text comes with its markers. */
export function messageForAgent(board: Board, message: Message, now: number): string {
  const text = describeMessage(board, message, now);
  return message.type === "tell" || message.type === "finding" ? text : untrusted("board", text);
}

function whoDidWhat(board: Board, message: Message): string {
  const name = (id: string) => `[${board.nameOf(id)}]`;
  switch (message.type) {
    case "post":
      if (message.isForOwner) return `${name(message.by)} to the owner`;
      return `${name(message.by)} to ${message.to ? name(message.to) : "everyone"}`;
    case "block":
      return `${name(message.by)} is blocked${waitingOn(message.on)}`;
    case "unblock":
      return `${name(message.by)} is no longer blocked`;
    case "claim":
      return `${name(message.by)} ${message.to ? `took over from ${name(message.to)}` : "claimed"}`;
    case "done":
      return `${name(message.by)} is done${message.work ? " with one claim" : ""}`;
    case "tell":
      return `The owner to ${name(message.to)}`;
    case "clear":
      return `A beat cleared the blocker of ${name(message.to)}`;
    case "release":
      return `A beat ended a claim of ${name(message.to)}`;
    case "finding":
      return `A beat found something for ${name(message.to)} to fix`;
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
  const to = "to" in message && message.to ? board.nameOf(message.to) : null;
  return {
    id: message.id,
    at: stamp(message.at),
    type: message.type,
    from: "by" in message ? board.nameOf(message.by) : null,
    to: "isForOwner" in message && message.isForOwner ? OWNER : to,
    text: ("text" in message && message.text) || "",
    on: "on" in message && message.on ? referenceText(message.on) : null,
  };
}

function stamp(instant: number): string {
  return new Date(instant).toISOString();
}
