import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { append, ifPresent, listFolder } from "../system/files.ts";
import { oneLine } from "../system/text.ts";
import { localTime, type Zone } from "../system/time.ts";
import { JOURNAL_FOLDER } from "./files.ts";

const PAGE_NAME = /^\d{4}-\d\d-\d\d\.md$/;
/** More days than a question stays open, so that a reply is found even if its question was forgotten since. */
const PAGES_SEARCHED = 14;

export interface Reply {
  /** Names the message, and stays the same when it is edited. */
  key: string;
  /** Null for a message that answers nothing. */
  question: { name: string; askedAt: number } | null;
  /** Null in a private chat. */
  author: string | null;
  sentAt: number;
  editedAt: number | null;
  text: string;
}

/**
 * Appends a reply to the page of the day its question was asked, unless it is there already, and gives that day.
 * The journal itself is the record of what it holds, so no kill and no loss of state can save a reply twice.
 */
export function saveReply(agentFolder: string, reply: Reply, zone: Zone): string {
  const folder = join(agentFolder, JOURNAL_FOLDER);
  const ownPage = `${localTime(reply.question?.askedAt ?? reply.sentAt, zone).date}.md`;
  const recent = listFolder(folder).filter((name) => PAGE_NAME.test(name));
  const mark = `<!-- telegram ${reply.key} -->`;
  const read = (name: string) => ifPresent(() => readFileSync(join(folder, name), "utf8")) ?? "";
  const earlierPage = [ownPage, ...recent.sort().slice(-PAGES_SEARCHED)].find((name) => read(name).includes(mark));

  const page = earlierPage ?? ownPage;
  const day = basename(page, ".md");
  const written = read(page);
  // The mark comes last, so an entry that a full disk cut short does not count as saved.
  const ending = `\n\n${reply.text}\n\n${mark}\n`;
  const isSaved = reply.editedAt ? written.includes(ending) : earlierPage !== undefined;
  if (!isSaved) append(join(folder, page), `${written ? "" : `# ${day}\n`}\n${heading(reply, day, zone)}${ending}`);
  return day;
}

function heading({ question, author, sentAt, editedAt }: Reply, day: string, zone: Zone): string {
  const { date, clock } = localTime(editedAt ?? sentAt, zone);
  const moment = date === day ? clock : `${date} ${clock}`;
  const parts = [question?.name ?? "Note", author, editedAt ? `edited ${moment}` : moment];
  return `## ${oneLine(parts.filter(Boolean).join(" · "))}`;
}
