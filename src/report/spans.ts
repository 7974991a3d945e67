import type { styleText } from "node:util";
import type { Zone } from "../system/time.ts";

/** A stretch of a line. Only a `command` can be tapped, and only a `url` is a link. */
export interface Span {
  text: string;
  url?: string | null;
  role?: "heading" | "faint" | "command";
}

/** What is shown or left out as a whole. A span of just `\n` starts another row of it. */
export type Line = Span[];

/** How text is decorated on a screen. */
export interface Styles {
  style(style: Parameters<typeof styleText>[0], text: string): string;
  link(text: string, url: string): string;
}

/** Who is reading, and where. */
export interface View {
  now: number;
  zone: Zone;
  /** Ids are shown as commands that the bot will hear. */
  tappable: boolean;
  /** What the user has read before is shortened, and what is old is folded. */
  brief: boolean;
  /** Whether log lines, and what an agent's tool was asked to do, are shown. `trusted` leaves out a stranger's. */
  details: boolean | "trusted";
}
