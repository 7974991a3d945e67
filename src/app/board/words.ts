import { counted, someOf } from "../../system/text.ts";
import { referenceText } from "../../workspace/reference.ts";
import type { Blocked, Unblocked } from "./blockers.ts";
import type { Done, Held } from "./claims.ts";
import type { Posted, Unread } from "./messages.ts";

// What an agent is told of its own actions, on the command line and through MCP alike.

export const NO_WORKSPACES = "No workspace has used the board yet.";

export function nothingUnread({ name }: Unread): string {
  return `No unread messages for ${name}.`;
}

export function blockedWords({ name, on }: Blocked): string {
  const until = on ? `${referenceText(on)} is closed, or you run` : "you run";
  return `${name} is blocked. Beats report it until ${until}: heartbeat workspace unblock`;
}

export function unblockedWords({ name, wasBlocked }: Unblocked): string {
  return `${name} ${wasBlocked ? "is no longer" : "was not"} blocked.`;
}

export function heldWords({ name, work, takenFrom }: Held): string {
  return `${name} holds "${work}"${takenFrom ? `, taken over from ${takenFrom}` : ""}.`;
}

export function doneWords(done: Done): string {
  switch (done.ended) {
    case "all":
      return `${done.name} is done, and released ${counted(done.claims, "claim")}${done.wasBlocked ? " and its blocker" : ""}.`;
    case "one":
      return `${done.name} is done with "${done.work}", and released only that.`;
    case "nothing":
      return `${done.name} does not hold "${done.work}" now, so nothing was released. Without it, done releases everything.`;
  }
}

export function postedWords(posted: Posted): string {
  if ("name" in posted) return `Posted to ${posted.name}.`;
  return posted.reaches === "owner" ? "Posted to the owner. The next message has it." : "Posted to everyone.";
}

export function postedWarning(posted: Posted): string | null {
  if (posted.reaches !== "newcomer") return null;
  return `${posted.name} has not used the board yet, so the message waits. Known: ${someOf(posted.known, 10)}.`;
}
