import { connectedPrograms } from "../../agents/connections.ts";
import { KEY_PREFIX, markOf } from "../../agents/marks.ts";
import { loadSessions } from "../../agents/sessions.ts";
import type { Home } from "../../config/home.ts";
import type { Finding } from "../../ledger/types.ts";
import { Board } from "../../workspace/board.ts";

// A "yes" must reach only the question that its writer saw.

/** Whether a message shows this very question, and not one that merely holds its words. */
export function isShownIn(message: string, { detail }: Finding): boolean {
  const starts = [`· ${detail}`, `– ${detail}`];
  return starts.some((start) => [" ·", "  ", "\n"].some((end) => `${message}\n`.includes(start + end)));
}

/** The mark of what a workspace waits for. Null if it has moved on since the ledger was written, at the last beat. */
export function standingMark(home: Home, { key, marks, target }: Finding): string | null {
  const [mark = ""] = marks;
  if (!key.startsWith(KEY_PREFIX)) {
    const standing = new Board(home).member(target.workspace?.id ?? "")?.blocker?.id;
    return standing && marks.includes(standing) ? standing : null;
  }
  if (!mark.startsWith(markOf("question", ""))) return mark;
  const sessions = connectedPrograms(home).flatMap((program) => loadSessions(home, program));
  return sessions.some(({ ask }) => ask && markOf(ask.kind, ask.at) === mark) ? mark : null;
}
