import { causeOf } from "../../github/faults.ts";
import { type Ending, type Finding, type Outcome, RESOLVED } from "../../ledger/types.ts";
import { shorten } from "../../system/text.ts";
import {
  type Blocker,
  CLONE_GONE,
  clearBlocker,
  endOfBlocker,
  forgetBlocker,
  openBlockers,
  REPLACED,
} from "../../workspace/blockers.ts";
import type { Board } from "../../workspace/board.ts";
import { LONGEST_REASON } from "../../workspace/describe.ts";
import { referenceText } from "../../workspace/reference.ts";
import type { Machine, Previous } from "../types.ts";
import { hasClosed, write } from "./effects.ts";

const KEY = "workspace:";
/** Room for two reasons. Earlier ones that do not fit are told by the next beats. */
const LONGEST_DETAIL = 2300;

/** With `ending` it is over. `doubt` says why what it waits on could not be seen. */
type Examined = Blocker & { ending?: Ending; doubt?: string };

/** One finding for each workspace, with its blocker and any earlier one that the owner has not been told of. */
export async function judgeBlockers(
  machine: Machine,
  board: Board,
  previous: Pick<Previous<unknown>, "findings">,
): Promise<Pick<Outcome, "findings" | "endOf">> {
  const told = new Set(previous.findings.flatMap(({ isTold, marks }) => (isTold ? marks : [])));
  const examined = await Promise.all(
    openBlockers(board).map((each) => examine(machine, board, each, told.has(each.id))),
  );
  const open = new Map<string, [Examined, ...Examined[]]>();
  for (const blocker of examined.filter(({ ending }) => !ending)) {
    const own = open.get(blocker.workspaceId);
    if (own) own.push(blocker);
    else open.set(blocker.workspaceId, [blocker]);
  }

  const endings = new Map<string, Ending>();
  for (const { key, marks } of previous.findings) {
    const workspaceId = key.slice(KEY.length);
    if (open.has(workspaceId)) continue;
    const justNow = examined.find(({ id }) => marks.includes(id))?.ending;
    endings.set(key, justNow ?? endOfBlocker(board, workspaceId, marks));
  }
  return {
    findings: [...open.values()].map((blockers) => findingOf(machine, board, blockers)),
    endOf: ({ key }) => endings.get(key) ?? null,
  };
}

async function examine(machine: Machine, board: Board, blocker: Blocker, isTold: boolean): Promise<Examined> {
  const { state, on } = blocker;
  if (state !== "standing") {
    // One that cannot be taken off the board stays in the finding, or it would come back as news.
    const isOver = isTold && write(machine, () => forgetBlocker(board, blocker, machine.now));
    return isOver ? { ...blocker, ending: state === "gone" ? CLONE_GONE : REPLACED } : blocker;
  }
  // A pulse asks only about one that it is about to ring for.
  if (!on || (machine.isPulse && isTold)) return blocker;
  try {
    if (!(await hasClosed(machine, on))) return blocker;
  } catch (error) {
    return { ...blocker, doubt: causeOf(error).reason };
  }
  write(machine, () => clearBlocker(board, blocker, `${referenceText(on)} is closed`, machine.now));
  return { ...blocker, ending: RESOLVED };
}

function findingOf({ github }: Machine, board: Board, [first, ...earlier]: [Examined, ...Examined[]]): Finding {
  const { id, workspaceId, since, on, isAnswered } = first;
  const marks = [id];
  let detail = describe(first);
  for (const blocker of earlier) {
    const longer = blocker.reason === first.reason ? detail : `${detail} · ${describe(blocker)}`;
    if (longer.length > LONGEST_DETAIL) break;
    detail = longer;
    marks.push(blocker.id);
  }
  return {
    key: KEY + workspaceId,
    kind: "blocker",
    target: { workspace: { id: workspaceId, name: board.nameOf(workspaceId) } },
    detail,
    url: on && `https://${github.host}/${on.repo}/issues/${on.number}`,
    since,
    marks,
    isAnswered,
  };
}

function describe({ reason, on, state, doubt }: Examined): string {
  const words = `${state === "replaced" ? "earlier: " : ""}${shorten(reason, LONGEST_REASON)}`;
  const notes = [on && `waits on ${referenceText(on)}`, doubt, state === "gone" && "its clone is gone"];
  return [words, ...notes].filter(Boolean).join(" · ");
}
