import type { Context } from "../../app/context.ts";
import { formatDuration } from "../../system/duration.ts";
import { counted } from "../../system/text.ts";
import { Board } from "../../workspace/board.ts";
import { ok, type Verdict, warning } from "./verdict.ts";

export function examineAgents({ home, now }: Context): Verdict[] {
  const workspaces = new Board(home).workspaces();
  const [latest] = workspaces;
  if (!latest) {
    const mend = 'Tell your agents to run, when they are stuck: heartbeat workspace block "<what you need>"';
    return [warning("No agent has ever reported to the board, so a stuck one would go unseen.", mend)];
  }
  const when = `${latest.name}, ${formatDuration(now() - latest.lastSeen)} ago`;
  return [ok(`The board knows ${counted(workspaces.length, "workspace")}. The last to report was ${when}.`)];
}
