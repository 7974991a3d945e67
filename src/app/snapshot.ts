import { renderScreen } from "../channels/terminal.ts";
import { type Habits, loadHabits } from "../config/last-good.ts";
import { defaultConfig } from "../config/schema.ts";
import { hasGap } from "../ledger/history.ts";
import { type BeatRecord, type Delivery, isOpen, type Ledger } from "../ledger/ledger.ts";
import { loadMutes } from "../ledger/mutes.ts";
import { type FindingItem, withReasons } from "../ledger/report.ts";
import { loadLedger } from "../ledger/store.ts";
import { usageToday } from "../model/usage.ts";
import { type ReportedFinding, reportedCause, reportedFinding } from "../report/json.ts";
import { sections } from "../report/layout.ts";
import { lastDay, renderStrip } from "../report/strip.ts";
import { formatDuration } from "../system/duration.ts";
import { counted } from "../system/text.ts";
import { formatMoment, localTime } from "../system/time.ts";
import type { Context } from "./context.ts";

const DELIVERIES: Record<Delivery, string> = {
  sent: "sent",
  held: "not sent (held)",
  off: "Telegram is off",
  failed: "NOT delivered",
};

/** What the last beat left open, without the network. */
export function openFindings(context: Context): ReportedFinding[] {
  return openItems(context, loadLedger(context.home)).map(reportedFinding);
}

export function showStatus(context: Context, { json }: { json?: boolean }): void {
  const { home, terminal } = context;
  const now = context.now();
  const ledger = loadLedger(home);
  const habits: Habits = loadHabits(home) ?? defaultConfig();
  const last = ledger.beats.at(-1);
  const overdue = hasGap(ledger, habits.every, now);
  const findings = openItems(context, ledger);
  const causes = ledger.causes.filter(isOpen).map((entry) => ({ ...entry, reason: "open" as const }));
  const strip = lastDay(ledger.beats, habits.every, now, habits.timezone);
  const model = habits.model && { ...habits.model, ...usageToday(home, localTime(now, habits.timezone).date) };

  if (json) {
    terminal.json({
      lastBeat: last ? { ...last, at: new Date(last.at).toISOString(), overdue } : null,
      findings: findings.map(reportedFinding),
      unchecked: causes.map(reportedCause),
      strip,
      model: model ?? null,
    });
    return;
  }
  const summary = [
    last ? describeBeat(last, habits, now) : "No beat has run yet. Run one with: heartbeat check",
    overdue &&
      terminal.style("yellow", "Beats are overdue, so this may be out of date. Find out why: heartbeat doctor"),
    model && `Model today: ${model.calls} of ${counted(model.dailyCalls, "call")}, $${model.costUsd.toFixed(3)}`,
    last && `\n${renderStrip(strip, habits.timezone, terminal)}`,
  ];
  const view = { now, zone: habits.timezone, tappable: false };
  const layout = {
    headline: summary.filter(Boolean).join("\n"),
    sections: sections({ findings, causes }, view, false),
  };
  terminal.print(renderScreen(layout, terminal));
}

function openItems(context: Context, ledger: Ledger): FindingItem[] {
  return withReasons(ledger.findings.filter(isOpen), loadMutes(context.home.mutes).mutes, context.now());
}

function describeBeat({ at, status, repos, delivery }: BeatRecord, habits: Habits, now: number): string {
  const when = `${formatMoment(at, now, habits.timezone)}, ${formatDuration(now - at)} ago`;
  const verdict = status === "clear" ? "all clear" : status;
  return `Last beat ${when}: ${verdict} · ${counted(repos, "repository", "repositories")} · ${DELIVERIES[delivery]}`;
}
