import { isOpen } from "../ledger/ledger.ts";
import type { Report } from "../ledger/report.ts";
import { CHECK_NAMES, CHECKS } from "../ledger/types.ts";
import { counted, shorten } from "../system/text.ts";

/** The first line: all that a lock screen may show. */
export function headline(report: Report): string {
  const verdict = report.status === "clear" ? allClear(report) : [...counts(report), ...unchecked(report)].join(", ");
  return `Heartbeat: ${verdict}${scope(report)}`;
}

function allClear({ observation }: Report): string {
  if (observation.repos.length > 0) return "all clear (CI ok, 0 PR comments, 0 blockers)";
  const commands = observation.inspections.filter((inspection) => inspection.check === "commands").length;
  return `all clear (0 blockers${commands > 0 ? `, ${counted(commands, "command")} ok` : ""})`;
}

function counts({ findings }: Report): string[] {
  return CHECK_NAMES.flatMap((check) => {
    const open = findings.filter((item) => isOpen(item) && item.scope.check === check);
    const total = open.reduce((sum, item) => sum + (item.finding.count ?? 1), 0);
    return open.length > 0 ? [counted(total, CHECKS[check].finding)] : [];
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
