import { KINDS, NOUNS } from "../ledger/kinds.ts";
import { isOpen } from "../ledger/ledger.ts";
import type { FindingItem, Report } from "../ledger/report.ts";
import { counted, shorten } from "../system/text.ts";
import { itemsOf } from "./items.ts";

/** The first line: all that a lock screen may show. */
export function headline(report: Report): string {
  const items = itemsOf(report.findings.filter(isOpen), report.now);
  const findingsIf = (isOld: boolean) => items.filter((item) => item.isOld === isOld).flatMap((item) => item.findings);
  const [fresh, old] = [findingsIf(false), findingsIf(true)];
  const older = old.length > 0 ? [counted(old.length, "older finding")] : [];
  const verdict = report.status === "clear" ? [allClear(report)] : [...counts(fresh), ...older, ...unchecked(report)];
  const reviews = report.waiting.filter(({ kind }) => kind === "review").length;
  const parts = [verdict.join(", ") + scope(report), reviews > 0 && `${counted(reviews, "review")} asked`];
  return `Heartbeat: ${parts.filter(Boolean).join(" · ") || "no news"}`;
}

function allClear({ observation }: Report): string {
  if (observation.repos.length > 0) return "all clear (CI ok, 0 PR comments, 0 blockers)";
  const commands = observation.inspections.filter((inspection) => inspection.check === "commands").length;
  return `all clear (0 blockers${commands > 0 ? `, ${counted(commands, "command")} ok` : ""})`;
}

function counts(findings: FindingItem[]): string[] {
  return Object.values(NOUNS).flatMap((noun) => {
    const own = findings.filter(({ finding }) => KINDS[finding.kind].noun === noun);
    const total = own.reduce((sum, { finding }) => sum + (finding.count ?? 1), 0);
    return total > 0 ? [counted(total, noun)] : [];
  });
}

function unchecked({ causes, observation, status }: Report): string[] {
  const open = causes.filter(isOpen);
  if (open.length === 0) return [];
  const missed = new Set(open.map((item) => item.scope.repo));
  const count = observation.repos.filter((repo) => missed.has(repo)).length;
  const total = counted(observation.repos.length, "repository", "repositories");
  const extent = count > 0 ? `${count} of ${total} not fully checked` : "not everything was checked";
  return [status === "incomplete" ? `incomplete, ${extent}` : extent];
}

function scope({ observation: { coverage, repos } }: Report): string {
  if (coverage !== "some") return "";
  const names = repos.length === 1 ? shorten(repos.join(), 80) : counted(repos.length, "repository", "repositories");
  return ` in ${names} only`;
}
