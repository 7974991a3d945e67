import { briefingParts } from "../app/briefing.ts";
import type { Call } from "./call.ts";

const LEFT_OUT = "More did not fit. For all of it, run: heartbeat agent context --full";

/** One part of the briefing, counted from 1, where a program has a hook for each. Else all of it. */
export function brief({ context, connection: { shared } }: Call, part?: number, hooks?: number): string {
  const parts = briefingParts(context, { shared });
  if (!part) return parts.join("\n\n");
  const isCut = part === hooks && parts.length > hooks;
  return `${parts[part - 1] ?? ""}${isCut ? `\n${LEFT_OUT}${shared ? " --shared" : ""}` : ""}`;
}
