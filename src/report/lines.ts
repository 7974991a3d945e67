import { type CauseEntry, isOpen, scopeKey, since } from "../ledger/ledger.ts";
import type { CauseItem, FindingItem } from "../ledger/report.ts";
import { type Cause, CHECKS, EVERYTHING, type Kind } from "../ledger/types.ts";
import { formatDuration, MINUTE } from "../system/duration.ts";
import { counted, oneLine, shorten, someOf } from "../system/text.ts";
import { formatMoment, type Zone } from "../system/time.ts";

/** A stretch of a line. Only a `command` can be tapped, and only a `url` is a link. */
export interface Span {
  text: string;
  url?: string | null;
  role?: "heading" | "faint" | "command";
}

export type Line = Span[];

export interface View {
  now: number;
  zone: Zone;
  /** Ids are shown as commands that the bot will hear. */
  tappable: boolean;
}

const GIST_LENGTH = 36;

const ICONS: Record<Kind, string> = {
  watched: "🔴",
  release: "🔴",
  blocker: "🚧",
  command: "❗",
  pull: "🟠",
  branch: "🟠",
  review: "💬",
  stale: "💤",
};

/** News gets room. What the user has read before gets two or three rows of a phone. */
export function findingLine(item: FindingItem, view: View, brief: boolean): Line {
  const { finding, scope } = item;
  const place = [scope.repo && shorten(scope.repo, 60), shorten(finding.subject, brief ? 32 : 70)];
  const facts = [brief ? gist(finding.detail) : shorten(finding.detail, 160), timing(item, view)].filter(Boolean);
  const line: Line = [
    { text: `${icon(item)} ` },
    { text: place.filter(Boolean).join(" "), url: finding.url },
    { text: facts.map((fact) => ` · ${fact}`).join("") },
  ];
  return isOpen(item) ? [...line, { text: "  " }, handle(item, view)] : line;
}

/** Cut between parts where that leaves enough: `CI › unit-tests` of `CI › unit-tests › Run the whole suite`. */
function gist(detail: string): string {
  if (detail.length <= GIST_LENGTH) return detail;
  const end = Math.max(detail.lastIndexOf(" · ", GIST_LENGTH), detail.lastIndexOf(" › ", GIST_LENGTH));
  return end >= GIST_LENGTH / 4 ? detail.slice(0, end) : shorten(detail, GIST_LENGTH);
}

function icon(item: FindingItem): string {
  if (!isOpen(item)) return "✅";
  return item.mute ? "🔕" : ICONS[item.finding.kind];
}

function timing(item: FindingItem, { now, zone }: View): string {
  const moment = (instant: number) => formatMoment(instant, now, zone);
  if (item.mute) {
    const { by, until } = item.mute;
    return ["muted", by && `by ${shorten(oneLine(by), 30)}`, until && `until ${moment(until)}`]
      .filter(Boolean)
      .join(" ");
  }
  if (item.ended !== null) return item.reason === "came-and-went" ? `came and went by ${moment(item.ended)}` : "";
  const age = now - since(item);
  return age < MINUTE ? "" : formatDuration(age);
}

function handle({ id, mute }: FindingItem, { tappable }: View): Span {
  return tappable
    ? { text: `/${mute ? "unmute" : "mute"}_${id}`, role: "command" }
    : { text: `[${id}]`, role: "faint" };
}

/** Those that sound come first. */
export function causeLines(items: CauseItem[], { now }: View): Line[] {
  const ordered = items.toSorted((a, b) => Number(b.reason === "new") - Number(a.reason === "new"));
  return describeCauses(ordered, now).map((text) => [{ text: `⚠️ ${text}` }]);
}

/** One text a cause, however many scopes it stops. */
export function describeCauses(entries: CauseEntry[], now: number): string[] {
  const groups = new Map<string, CauseEntry[]>();
  for (const entry of entries) {
    const words = causeWords(entry.cause);
    const group = groups.get(words) ?? [];
    group.push(entry);
    groups.set(words, group);
  }
  return [...groups].map(([words, group]) => {
    const age = now - Math.min(...group.map((entry) => entry.began));
    const lasted = age < MINUTE ? "" : ` · ${formatDuration(age)}`;
    return `${scopeNames(group)}${lasted}: ${shorten(words, 500)}`;
  });
}

export function causeWords({ reason, mend }: Cause): string {
  return [`${reason.replace(/\.$/, "")}.`, mend].filter(Boolean).join(" ");
}

export function checkedAgainLine(items: CauseItem[]): Line {
  return [{ text: `✅ Checked again: ${scopeNames(items)}` }];
}

/** `acme/app (CI, reviews)`, `7 repositories (CI)`, `disk (commands)`. */
function scopeNames(items: CauseEntry[]): string {
  const scopes = items.map((item) => item.scope);
  if (scopes.some((scope) => scopeKey(scope) === scopeKey(EVERYTHING))) return "everything";
  const repos = [...new Set(scopes.flatMap((scope) => scope.repo ?? []))];
  const local = [...new Set(scopes.filter((scope) => !scope.repo).map((scope) => scope.part ?? "workspaces"))];
  const places = [...(repos.length > 3 ? [counted(repos.length, "repository", "repositories")] : repos), ...local];
  const checks = [...new Set(scopes.map((scope) => CHECKS[scope.check].subject))];
  const names = places.map((place) => shorten(oneLine(place), 60));
  return `${someOf(names, 4)} (${checks.join(", ")})`;
}
