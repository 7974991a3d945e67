import type { Home } from "../config/home.ts";
import { Board } from "./board.ts";
import { isDeleted } from "./clones.ts";
import { newestFirst } from "./entries.ts";

/** For a workspace's `name`, as the owner typed it, or its `id`. It need not have used the board to have an id. */
export type OwnerMessage = ({ name: string } | { id: string }) & {
  text: string;
  /** The same for every repeat of one message. */
  key: string;
  /** The mark of the blocker that it answers. */
  about?: string;
};

export type Told =
  | { outcome: "told"; name: string }
  /** `names` are those to choose from: every workspace, or the ones that the name can mean. */
  | { outcome: "unknown" | "ambiguous"; names: string[] };

/** Puts the owner's message in one workspace's inbox, once however often it is repeated. */
export function tellWorkspace(home: Home, message: OwnerMessage, now: number): Told {
  const { text, key, about } = message;
  const board = new Board(home);
  for (const entry of newestFirst(home)) {
    if (entry.type === "tell" && entry.key === key) return { outcome: "told", name: board.nameOf(entry.to) };
  }
  const ids = "id" in message ? [message.id].filter((id) => canHear(board, id, about)) : board.find(message.name);
  const [to] = ids;
  if (!to) return { outcome: "unknown", names: board.workspaces().map((workspace) => workspace.name) };
  if (ids.length > 1) return { outcome: "ambiguous", names: ids.map((id) => board.nameOf(id)) };
  board.join(to, now);
  board.record({ type: "tell", to, text, key, about }, now);
  return { outcome: "told", name: board.nameOf(to) };
}

/** An answer to a clone that is gone must not reach the one that was made in its place. */
function canHear(board: Board, id: string, about = ""): boolean {
  const { members, displaced } = board.summary;
  const blocker = members.get(id)?.blocker;
  if (blocker?.id === about) return !board.isGone(id);
  return !displaced.get(about)?.isGone && !isDeleted(id, blocker?.disk);
}
