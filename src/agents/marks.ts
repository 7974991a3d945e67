import type { Finding } from "../ledger/types.ts";
import type { Ask } from "./sessions.ts";

export const KEY_PREFIX = "agent:";

type Trouble = Ask["kind"] | "failure" | "death";

const WHY_NO_REPLY: Partial<Record<string, string>> = {
  permission:
    "That agent waits at a permission prompt, which heartbeat never approves. Answer it in the agent's window.",
  dialog: "That agent waits at a dialog that heartbeat cannot answer. Answer it in the agent's window.",
  death: "That agent is no longer running. Start it again, or leave a message for the next one there with /tell.",
} satisfies Partial<Record<Trouble, string>>;

/** Names one occasion of trouble. A reply carries it, and so cannot answer a later question. */
export function markOf(trouble: Trouble, at: number | string): string {
  return `${trouble}:${at}`;
}

/** Null where a reply from the phone can help, and for any finding but a stuck agent's. Else what to tell the person. */
export function replyEffect({ key, marks }: Pick<Finding, "key" | "marks">): string | null {
  const [trouble = ""] = marks[0]?.split(":") ?? [];
  return (key.startsWith(KEY_PREFIX) && WHY_NO_REPLY[trouble]) || null;
}
