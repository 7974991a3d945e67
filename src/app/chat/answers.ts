import { replyEffect } from "../../agents/marks.ts";
import { wakeAgents } from "../../agents/wake.ts";
import type { IncomingMessage } from "../../channels/telegram/updates.ts";
import { KINDS, NOUNS } from "../../ledger/kinds.ts";
import type { FindingItem } from "../../ledger/report.ts";
import { oneLine, shorten, someOf } from "../../system/text.ts";
import { Board } from "../../workspace/board.ts";
import { tellWorkspace } from "../../workspace/tell.ts";
import type { Runtime } from "../runtime.ts";
import { snapshot } from "../snapshot.ts";
import { isShownIn, standingMark } from "./asked.ts";

/** An id beside a finding in a report, or at the head of its `/show`. */
const HANDLE = /(?:\/(?:un)?mute_|^\[)(\w+)/g;
const BLOCKED_WORKSPACE = /^🚧 workspace /gmu;
/** The question quotes the answer, so that the reply to it brings that back. */
const WHICH = "Which workspace is that for?";
const QUOTED_ANSWER = /^Which workspace is that for\? .*\n» (.+)$/gm;
const LONGEST_QUOTE = 1000;
/** Agents act on what their owner says, and a group has other members. */
const ONLY_PRIVATE = "works only in a private chat.";

/**
 * Takes a reply to a report for the answer to the blocker in it, and gives what to say to that. Null where the report
 * has no blocker. Telegram sends the report along, so nothing needs to be remembered of it.
 */
export async function answerBlocker(
  run: Runtime,
  message: IncomingMessage,
  isPrivate: boolean,
): Promise<string | null> {
  const report = message.replyTo?.text ?? "";
  const ids = [...report.matchAll(HANDLE)].map(([, id]) => id);
  const isBlocker = ({ id, finding }: FindingItem) => ids.includes(id) && KINDS[finding.kind].noun === NOUNS.blocker;
  const blockers = snapshot(run).findings.filter(isBlocker);
  const shown = report.match(BLOCKED_WORKSPACE)?.length ?? 0;
  const quoted = [...report.matchAll(QUOTED_ANSWER)].at(-1)?.[1];
  if (blockers.length === 0 && shown === 0 && !quoted) return null;
  if (!isPrivate) return `Nothing was told: answering an agent ${ONLY_PRIVATE}`;
  if (message.editedAt) return "An edit does not reach the agent. Send it as a new reply.";
  if (!message.text) return "Nothing was told: only text reaches an agent.";
  if (quoted && blockers.length === 0) return tellByName(run, message.text.trim(), quoted, message, isPrivate);

  const agents = blockers.filter(({ finding }) => finding.target.workspace);
  const names = [...new Set(agents.map(({ finding }) => finding.target.workspace?.name ?? ""))];
  const [first] = agents.toSorted((one, other) => Number(isBeyondReply(one)) - Number(isBeyondReply(other)));
  if (!first && shown === 0) return "A reply cannot help there: that blocker is settled on GitHub, behind its link.";
  if (!first) return "Nothing was told: that blocker is over. To write to its agent anyway: /tell <workspace> <text>";
  // Another may have been blocked when the report was sent, and the reply be meant for that one.
  if (names.length > 1 || shown > agents.length) return askWhich(names, message.text);
  const { finding } = first;
  const about = isShownIn(report, finding) ? standingMark(run.home, finding) : null;
  if (!about) return `Nothing was told: ${names[0]} no longer waits for that. Reply to the newest message about it.`;
  return replyEffect(finding) ?? tell(run, { id: finding.target.workspace?.id ?? "" }, message, message.text, about);
}

function askWhich(names: string[], answer: string): string {
  const byCommand = `/tell ${names[0]?.replaceAll(" ", "-")} <your answer>`;
  if (answer.length > LONGEST_QUOTE) return `${WHICH} Nothing was told yet: ${someOf(names, 10)}. Send ${byCommand}`;
  return `${WHICH} Reply with its name (${someOf(names, 10)}), or send ${byCommand}\n» ${oneLine(answer)}`;
}

/** `/tell <name> <text>` */
export async function tellByName(
  run: Runtime,
  typed: string,
  text: string,
  message: IncomingMessage,
  isPrivate: boolean,
) {
  if (!isPrivate) return `/tell ${ONLY_PRIVATE}`;
  if (!text) return "Write it like /tell app-2 use the staging key";
  const name = typed.replace(/[:,]$/, "");
  const answer = await tell(run, { name }, message, text);
  const [id, another] = new Board(run.home).find(name);
  const stuck = snapshot(run).findings.filter(({ finding }) => id && !another && finding.target.workspace?.id === id);
  const prompt = stuck.find((item) => item.finding.kind === "blocker" && isBeyondReply(item));
  return prompt ? `${answer} ${replyEffect(prompt.finding)}` : answer;
}

function isBeyondReply({ finding }: FindingItem): boolean {
  return replyEffect(finding) !== null;
}

async function tell(
  run: Runtime,
  to: { id: string } | { name: string },
  { key }: IncomingMessage,
  text: string,
  about?: string,
) {
  const told = tellWorkspace(run.home, { ...to, text: run.secrets.redact(text), key, about }, run.now());
  if (told.outcome === "told") {
    await wakeAgents(run, new Board(run.home).find(told.name));
    return `Told ${told.name}.`;
  }
  if ("id" in to) return "Nothing was told: that workspace is gone.";
  const typed = `"${shorten(to.name, 40)}"`;
  const names = someOf(told.names, 10);
  if (told.outcome === "ambiguous") return `Nothing was told: ${typed} could be ${names}.`;
  return `No workspace is called ${typed}. ${names ? `There are ${names}.` : "None has used the board yet."}`;
}
