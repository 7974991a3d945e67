import { type CauseEntry, scopeKey } from "../ledger/ledger.ts";
import type { CauseItem } from "../ledger/report.ts";
import { type Cause, EVERYTHING } from "../ledger/types.ts";
import { formatDuration, MINUTE } from "../system/duration.ts";
import { counted, oneLine, shorten, someOf } from "../system/text.ts";
import type { Line, View } from "./spans.ts";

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
  const checks = [...new Set(scopes.map(({ check }) => (check === "ci" ? "CI" : check)))];
  const names = places.map((place) => shorten(oneLine(place), 60));
  return `${someOf(names, 4)} (${checks.join(", ")})`;
}
