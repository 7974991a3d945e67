import type { FindingItem } from "../../ledger/report.ts";
import { describeCauses } from "../../report/causes.ts";
import { findingForAgent } from "../../report/json.ts";
import { formatDuration } from "../../system/duration.ts";
import { counted, oneLine, shorten } from "../../system/text.ts";
import { shortenMarked, untrusted } from "../../system/untrusted.ts";
import type { Board } from "../../workspace/board.ts";
import { standingClaim } from "../../workspace/claims.ts";
import { describeWork, describeWorkspace, isActive } from "../../workspace/describe.ts";
import { fitMessages } from "../../workspace/inbox.ts";
import { readInbox } from "../../workspace/messages.ts";
import type { Snapshot } from "../snapshot.ts";

/** The characters that each list may take. With their headings, all fit one hook's output. */
export const ROOM = { work: 1000, messages: 1900, own: 1900, others: 1300, workspaces: 900, faults: 700 };
type Room = typeof ROOM;
export const UNLIMITED = Object.fromEntries(Object.keys(ROOM).map((list) => [list, Number.POSITIVE_INFINITY])) as Room;

const LONGEST_TITLE = 300;
const LONGEST_NAME = 100;

/** The board, and the id of the workspace that is briefed. */
interface Self {
  board: Board;
  by: string;
}

export function ownWorkspace({ board, by }: Self, room: Room, now: number): string {
  const own = board.workspaces().find(({ id }) => id === by);
  const work = own ? describeWork(own, now) : [];
  const { messages, remaining } = readInbox(board, by, now);
  return lines(
    "## This workspace",
    `You are [${shorten(board.nameOf(by), LONGEST_NAME)}] on the board.`,
    work.length > 0 ? listed("work", work, room.work, "heartbeat workspace list") : "You hold no work.",
    messages.length > 0
      ? `${counted(messages.length + remaining, "unread message")}, which \`heartbeat workspace inbox\` marks read:`
      : "You have no unread messages.",
    fitMessages(board, messages, room.messages, now).text,
  );
}

export function findingsSection(open: Snapshot, self: Self | null, room: Room): string {
  const own = open.findings.filter((item) => self && isOwn(item, self));
  const others = [
    ...describeCauses(open.causes, open.now).map((text) => `- Not checked: ${text}`),
    ...open.findings.filter((item) => !own.includes(item)).map(findingLine),
  ];
  return lines(
    "## Last beat",
    verdict(open),
    open.overdue && "Beats are overdue, so this may be out of date.",
    own.length > 0 && "Your findings. `heartbeat show <id>` says what is needed to fix one:",
    own.length > 0 && listed("findings", own.map(findingLine), room.own, "heartbeat status"),
    own.length > 0 && others.length > 0 && "The others:",
    others.length > 0 && listed("findings", others, room.others, "heartbeat status"),
  );
}

export function otherWorkspaces({ board, by }: Self, room: Room, now: number): string {
  const active = board
    .workspaces()
    .filter((workspace) => workspace.id !== by && isActive(workspace, now))
    .map((workspace) => describeWorkspace(workspace, now));
  return lines(
    "## Other workspaces",
    active.length > 0 ? listed("workspaces", active, room.workspaces, "heartbeat workspace list") : "None is active.",
  );
}

function verdict({ status, findings, beats, now }: Snapshot): string {
  if (!status) return "No beat is on record, so nothing is known about CI, reviews or blockers.";
  const last = beats.at(-1);
  const words = status === "clear" ? "all clear" : `${status}, ${counted(findings.length, "open finding")}`;
  return `${last ? `${formatDuration(now - last.at)} ago` : "So far"}: ${words}.`;
}

/** A claim may be newer than the last beat. */
function isOwn({ scope, finding: { holder, target } }: FindingItem, { board, by }: Self): boolean {
  const numbered = target.pull ?? target.issue;
  const claim = numbered && standingClaim(board, `${scope.repo}#${numbered.number}`);
  return !board.isGone(by) && (claim?.holder ?? holder?.id ?? target.workspace?.id) === by;
}

function findingLine(item: FindingItem): string {
  const { id, check, repo, title, url, muted } = findingForAgent(item);
  const words = [`- [${id}] ${check}:`, repo, shorten(title, LONGEST_TITLE), muted && "(muted)", url];
  return oneLine(words.filter(Boolean).join(" "));
}

/** An agent's context is dear, so a long list is cut, with the command that shows the rest. */
function listed(source: string, items: string[], room: number, command: string): string {
  let left = room - untrusted(source, "").length;
  const shown = items.filter((item, index) => {
    left -= item.length + 1;
    return left >= 0 || index === 0;
  });
  const data = shortenMarked(untrusted(source, shown.join("\n")), room);
  return lines(data, shown.length < items.length && `For ${items.length - shown.length} more, run: ${command}`);
}

function lines(...texts: (string | false)[]): string {
  return texts.filter(Boolean).join("\n");
}
