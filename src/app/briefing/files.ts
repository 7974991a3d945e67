import { type AgentFile, tagged } from "../../memory/identity.ts";
import { shorten, someOf } from "../../system/text.ts";

const CONTINUED = "# Briefing, continued";
const GAP = "\n\n";
/** A piece shorter than this is not worth starting a file for. */
const SHORTEST_PIECE = 500;

/** The opening and each file that fits whole. The others are named for the agent to read. */
export function fitFiles(opening: string, files: AgentFile[], folder: string, limit: number): string {
  const whole = [opening, ...files.map((file) => tagged(file))].join(GAP);
  if (whole.length <= limit) return whole;
  const pointer = (left: AgentFile[]) => {
    const names = left.map(({ name }) => name);
    return `## Read these too\nThey did not fit here, and are in ${folder}: ${someOf(names, 20)}`;
  };
  const room = limit - pointer(files).length - GAP.length;
  const left: AgentFile[] = [];
  let text = opening;
  for (const file of files) {
    const longer = text + GAP + tagged(file);
    if (longer.length <= room) text = longer;
    else left.push(file);
  }
  return shorten(text + GAP + pointer(left), limit);
}

/**
 * The opening, and then all files in as few parts of `limit` characters as will hold them. Each part is made by its own
 * process, so where a file is cut must not depend on the opening, which changes by the second.
 */
export function fillParts(opening: string, files: AgentFile[], limit: number): string[] {
  const parts = [opening];
  let current = CONTINUED;
  for (const { name, text } of files) {
    for (let rest = text, part = 1; rest; ) {
      const room = limit - current.length - GAP.length - tagged({ name, text: "" }, part).length;
      if (room < Math.min(rest.length, SHORTEST_PIECE)) {
        parts.push(current);
        current = CONTINUED;
        continue;
      }
      const piece = firstPiece(rest, room);
      current += GAP + tagged({ name, text: piece }, piece === text ? undefined : part++);
      rest = rest.slice(piece.length).replace(/^\n/, "");
    }
  }
  return current === CONTINUED ? parts : [...parts, current];
}

/** It ends with a line where it can, and never in the middle of a character. */
function firstPiece(text: string, room: number): string {
  if (text.length <= room) return text;
  const lineEnd = text.lastIndexOf("\n", room);
  return lineEnd > 0 ? text.slice(0, lineEnd) : text.slice(0, room).replace(/\p{Cs}$/u, "");
}
