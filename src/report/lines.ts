import { KINDS } from "../ledger/kinds.ts";
import { isOpen, since, type WaitingEntry } from "../ledger/ledger.ts";
import { type FindingItem, isNew } from "../ledger/report.ts";
import { subjectOf } from "../ledger/target.ts";
import type { Target } from "../ledger/types.ts";
import { formatDuration, MINUTE } from "../system/duration.ts";
import { oneLine, shorten } from "../system/text.ts";
import { formatMoment } from "../system/time.ts";
import type { Item } from "./items.ts";
import type { Line, Span, View } from "./spans.ts";

const GIST_LENGTH = 36;
const MOST_ROWS = 4;
const NEW_ROW: Span = { text: "\n" };

/** News gets room. What the user has read before gets two or three rows of a phone. */
export function itemLine({ findings }: Item, view: View): Line {
  const [first] = findings;
  const isBrief = view.brief && !findings.some(isNew);
  const holder = findings.find(({ finding }) => finding.holder)?.finding.holder;
  const loop = findings.some((each) => each.isLooping && isOpen(each)) ? "sent to its agent five times today" : "";
  const circumstances = [holder && `in ${shorten(holder.name, 30)}`, loop, timing(findings, view)];
  const start = [
    { text: `${icon(findings)} ` },
    place(first.scope.repo, first.finding.target, first.finding.url, isBrief),
  ];
  if (findings.length === 1) {
    const facts = [detailOf(first, isBrief), ...circumstances];
    return [...start, joined(facts), ...handles(first, view), ...whyRow(first, view)];
  }
  const shown = view.brief ? findings.slice(0, MOST_ROWS) : findings;
  const rows = shown.flatMap((each) => [
    NEW_ROW,
    { text: `– ${detailOf(each, isBrief)}${each.mute ? " · muted" : ""}` },
    ...handles(each, view),
    ...whyRow(each, view),
  ]);
  const rest =
    findings.length > shown.length ? [NEW_ROW, { text: `– and ${findings.length - shown.length} more` }] : [];
  return [...start, joined(circumstances), ...rows, ...rest];
}

export function waitingLine({ kind, scope, target, url, since, isTold }: WaitingEntry, view: View): Line {
  const [sign, words] = kind === "review" ? ["👀", "your review is asked"] : ["🟢", "ready to merge"];
  return [
    { text: `${sign} ` },
    place(scope.repo, target, url, view.brief && isTold),
    joined([words, age(since, view)]),
  ];
}

function place(repo: string | null, target: Target, url: string | null, isBrief: boolean): Span {
  const names = [repo && shorten(repo, 60), shorten(subjectOf(target), isBrief ? 32 : 70)];
  return { text: names.filter(Boolean).join(" "), url };
}

function joined(facts: (string | undefined)[]): Span {
  return { text: facts.map((fact) => (fact ? ` · ${fact}` : "")).join("") };
}

/** An agent's open question is never cut, since the user may answer from any message that shows it. */
function detailOf(item: FindingItem, isBrief: boolean): string {
  const { detail, target } = item.finding;
  if (target.workspace && (item.reason === "came-and-went" || (isOpen(item) && !item.mute))) return detail;
  return isBrief ? gist(detail) : shorten(detail, 160);
}

/** Cut between parts where that leaves enough: `CI › unit-tests` of `CI › unit-tests › Run the whole suite`. */
function gist(detail: string): string {
  if (detail.length <= GIST_LENGTH) return detail;
  const end = Math.max(detail.lastIndexOf(" · ", GIST_LENGTH), detail.lastIndexOf(" › ", GIST_LENGTH));
  return end >= GIST_LENGTH / 4 ? detail.slice(0, end) : shorten(detail, GIST_LENGTH);
}

function whyRow(item: FindingItem, { details, brief }: View): Line {
  const { why, target } = item.finding;
  const isWanted = !brief || isNew(item) || item.reason === "reminder" || (target.workspace && !item.mute);
  const isAllowed = details === "trusted" ? !target.byStranger : details;
  return why && isAllowed && isOpen(item) && isWanted ? [NEW_ROW, { text: `↳ ${shorten(why, 300)}` }] : [];
}

function icon(findings: Item["findings"]): string {
  const [first] = findings;
  if (!isOpen(first)) return first.dropped ? "➖" : "✅";
  const loudest = findings.find(({ mute }) => !mute);
  return loudest ? KINDS[loudest.finding.kind].icon : "🔕";
}

function timing(findings: Item["findings"], view: View): string {
  const [{ mute, ended, dropped, reason }] = findings;
  const moment = (instant: number) => formatMoment(instant, view.now, view.zone);
  if (dropped) return dropped;
  if (ended !== null) return reason === "came-and-went" ? `came and went by ${moment(ended)}` : "";
  if (!mute || findings.length > 1) return age(Math.min(...findings.map(since)), view);
  const { by, until } = mute;
  return ["muted", by && `by ${shorten(oneLine(by), 30)}`, until && `until ${moment(until)}`].filter(Boolean).join(" ");
}

function age(start: number, { now }: View): string {
  return now - start < MINUTE ? "" : formatDuration(now - start);
}

function handles(item: FindingItem, { tappable }: View): Line {
  const { id, mute, finding } = item;
  if (!isOpen(item)) return [];
  if (!tappable) return [{ text: "  " }, { text: `[${id}]`, role: "faint" }];
  const hasMore = item.reason === "new" && Boolean(finding.target.run?.job ?? finding.target.feedback);
  const verbs = [...(hasMore ? ["show"] : []), mute ? "unmute" : "mute"];
  return verbs.flatMap((verb): Line => [{ text: "  " }, { text: `/${verb}_${id}`, role: "command" }]);
}
