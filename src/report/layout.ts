import { type Gap, isOpen } from "../ledger/ledger.ts";
import type { Reason } from "../ledger/reasons.ts";
import type { CauseItem, FindingItem, Report } from "../ledger/report.ts";
import { counted, shorten, someOf } from "../system/text.ts";
import { formatMoment } from "../system/time.ts";
import { headline } from "./headline.ts";
import { causeLines, checkedAgainLine, findingLine, type Line, type View } from "./lines.ts";

export interface Section {
  title: string | null;
  lines: Line[];
  /** The most lines that a message gives it, room permitting. The rest are counted. */
  most: number;
}

export interface Layout {
  headline: string;
  sections: Section[];
}

/** The one layout behind Telegram and the terminal. `brief` shortens what the user has read before. */
export function layOut(report: Report, view: View, brief: boolean): Layout {
  const notes = [...scopeNote(report), ...report.notices, ...gapNote(report.gaps, view)];
  const footer = { title: null, lines: notes.map((text) => [{ text: shorten(text, 400) }]), most: 8 };
  return { headline: headline(report), sections: [...sections(report, view, brief), footer].filter(hasLines) };
}

export function sections(
  items: { findings: FindingItem[]; causes: CauseItem[] },
  view: View,
  brief: boolean,
): Section[] {
  const { findings, causes } = items;
  const lines = (...reasons: Reason[]) =>
    findings
      .filter((item) => reasons.includes(item.reason))
      .map((item) => findingLine(item, view, brief && item.reason !== "new"));
  const has = (reason: Reason, among: { reason: Reason }[]) => among.some((item) => item.reason === reason);
  const title = (name: string, among: { reason: Reason }[]) =>
    has("reminder", among) && !has("new", [...findings, ...causes]) ? `Reminder: ${name.toLowerCase()}` : name;
  const mended = causes.filter((item) => !isOpen(item));
  const checkedAgain = mended.length > 0 ? [checkedAgainLine(mended)] : [];
  return [
    { title: "New", lines: lines("new"), most: Infinity },
    { title: title("Not checked", causes), lines: causeLines(causes.filter(isOpen), view), most: 8 },
    { title: "Resolved", lines: [...checkedAgain, ...lines("resolved", "came-and-went")], most: 8 },
    { title: title("Still open", findings), lines: [...lines("reminder"), ...lines("open")], most: 5 },
    { title: "Muted", lines: lines("muted"), most: 3 },
  ].filter(hasLines);
}

function hasLines(section: Section): boolean {
  return section.lines.length > 0;
}

function scopeNote({ observation: { coverage, repos } }: Report): string[] {
  return coverage === "some" && repos.length > 1 ? [`Checked only ${someOf(repos, 5)}.`] : [];
}

function gapNote(gaps: Gap[], { now, zone }: View): string[] {
  if (gaps.length === 0) return [];
  const spans = gaps.slice(-3).map(({ from, to }) => `${formatMoment(from, now, zone)}–${formatMoment(to, now, zone)}`);
  const earlier = gaps.length > 3 ? ` and in ${counted(gaps.length - 3, "earlier gap")}` : "";
  return [`No beats ${spans.join(", ")}${earlier}`];
}
