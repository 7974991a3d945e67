import type { Home } from "../config/home.ts";
import { Board } from "./board.ts";
import { newestFirst } from "./entries.ts";

export interface OwnerMessage {
  /** A workspace's name, as the owner typed it. */
  name: string;
  text: string;
  /** The same for every repeat of one message. */
  key: string;
}

export type Told =
  | { outcome: "told"; name: string }
  /** `names` are those to choose from: every workspace, or the ones that the name can mean. */
  | { outcome: "unknown" | "ambiguous"; names: string[] };

/** Puts the owner's message in one workspace's inbox, once however often it is repeated. */
export function tellWorkspace(home: Home, { name, text, key }: OwnerMessage, now: number): Told {
  const board = new Board(home);
  for (const entry of newestFirst(home)) {
    if (entry.type === "tell" && entry.key === key) return { outcome: "told", name: board.nameOf(entry.to) };
  }
  const ids = board.find(name);
  const [to] = ids;
  if (!to) return { outcome: "unknown", names: board.workspaces().map((workspace) => workspace.name) };
  if (ids.length > 1) return { outcome: "ambiguous", names: ids.map((id) => board.nameOf(id)) };
  board.record({ type: "tell", to, text, key }, now);
  return { outcome: "told", name: board.nameOf(to) };
}
