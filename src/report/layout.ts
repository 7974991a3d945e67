import { type Gap, isOpen } from "../ledger/ledger.ts";
import type { Reason } from "../ledger/reasons.ts";
import { partToSend, type Report } from "../ledger/report.ts";
import { counted, shorten, someOf } from "../system/text.ts";
import { formatSpan } from "../system/time.ts";
import { causeLines, checkedAgainLine } from "./causes.ts";
import { headline } from "./headline.ts";
import { type Item, itemsOf } from "./items.ts";
import { itemLine, waitingLine } from "./lines.ts";
import type { Line, View } from "./spans.ts";

export interface Section {
  title: string | null;
  lines: Line[];
  /** The most lines that a message gives it, room permitting. The rest are counted. */
  most: number;
  /** It gets its first lines before any other section gets one. */
  isUrgent?: boolean;
  /** The command that lists what a message has no room for. */
  listedBy?: string;
}

export interface Layout {
  headline: string;
  sections: Section[];
}

const STATUS = "heartbeat status";

/** The one layout behind every channel. */
export function layOut(whole: Report, view: View): Layout {
  const report = partToSend(whole);
  // One line of several rows, so that no message shows a part of it.
  const rows = report.mail.flatMap(({ from, text }) => [{ text: "\n" }, { text: `✉️ ${from}: ${text}` }]).slice(1);
  const notes = [...scopeNote(report), ...report.notices, ...gapNote(report.gaps, view)];
  const closing = [
    {
      title: "From your agents",
      lines: rows.length > 0 ? [rows] : [],
      most: 1,
      listedBy: "heartbeat workspace log",
      isUrgent: true,
    },
    { title: null, lines: notes.map((text) => [{ text: shorten(text, 400) }]), most: 8 },
  ];
  return { headline: headline(whole), sections: [...sections(report, view), ...closing.filter(hasLines)] };
}

export function sections(open: Pick<Report, "findings" | "causes" | "waiting">, view: View): Section[] {
  const { findings, causes } = open;
  const all = itemsOf(findings, view.now);
  const isFolded = ({ isOld, reason }: Item) => view.brief && isOld && (reason === "open" || reason === "muted");
  const items = all.filter((item) => !isFolded(item)).sort((one, other) => Number(one.isOld) - Number(other.isOld));
  const lines = (...reasons: Reason[]) =>
    reasons.flatMap((reason) => items.filter((item) => item.reason === reason).map((item) => itemLine(item, view)));
  const news = (isOld: boolean) =>
    items.filter((item) => item.reason === "new" && item.isOld === isOld).map((item) => itemLine(item, view));
  const has = (reason: Reason, among: { reason: Reason }[]) => among.some((item) => item.reason === reason);
  const title = (name: string, among: { reason: Reason }[]) =>
    has("reminder", among) && !has("new", [...findings, ...causes]) ? `Reminder: ${name.toLowerCase()}` : name;

  const mended = causes.filter((item) => !isOpen(item));
  const checkedAgain = mended.length > 0 ? [checkedAgainLine(mended)] : [];
  const waiting = open.waiting.toSorted(
    (one, other) => Number(one.isTold) - Number(other.isTold) || other.since - one.since,
  );
  const untold = waiting.filter(({ isTold }) => !isTold).length;
  return [
    { title: "New", lines: news(false), most: Infinity, isUrgent: true, listedBy: STATUS },
    { title: "Open for over a week", lines: news(true), most: 5, listedBy: STATUS },
    {
      title: title("Not checked", causes),
      lines: causeLines(causes.filter(isOpen), view),
      most: 8,
      isUrgent: true,
      listedBy: STATUS,
    },
    {
      title: "Waiting for you",
      lines: waiting.map((each) => waitingLine(each, view)),
      most: Math.max(5, untold),
      listedBy: STATUS,
    },
    { title: "Resolved", lines: [...checkedAgain, ...lines("resolved", "came-and-went")], most: 8 },
    { title: "No longer watched", lines: lines("dropped"), most: 8 },
    { title: title("Still open", findings), lines: lines("reminder", "open"), most: 5, listedBy: STATUS },
    { title: "Being worked on", lines: lines("working"), most: 5, listedBy: STATUS },
    { title: "Muted", lines: lines("muted"), most: 3, listedBy: STATUS },
    { title: null, lines: foldedLine(all.filter(isFolded)), most: 1 },
  ].filter(hasLines);
}

function hasLines(section: Section): boolean {
  return section.lines.length > 0;
}

function foldedLine(items: Item[]): Line[] {
  const count = items.flatMap(({ findings }) => findings).length;
  return count === 0 ? [] : [[{ text: `${counted(count, "older finding")} without news for a week: see ${STATUS}` }]];
}

function scopeNote({ observation: { coverage, repos } }: Report): string[] {
  return coverage === "some" && repos.length > 1 ? [`Checked only ${someOf(repos, 5)}.`] : [];
}

function gapNote(gaps: Gap[], { now, zone }: View): string[] {
  if (gaps.length === 0) return [];
  const spans = gaps.slice(-3).map(({ from, to }) => formatSpan(from, to, now, zone));
  const earlier = gaps.length > 3 ? ` and in ${counted(gaps.length - 3, "earlier gap")}` : "";
  return [`No beats ${spans.join(", ")}${earlier}`];
}
