import { type Snapshot, snapshot } from "../../app/snapshot.ts";
import { statusJson, statusLine } from "../../app/status.ts";
import { renderScreen } from "../../channels/terminal.ts";
import { withoutStrangersText } from "../../ledger/target.ts";
import { sections } from "../../report/layout.ts";
import { renderStrip } from "../../report/strip.ts";
import { counted } from "../../system/text.ts";
import type { Shell } from "../shell.ts";

const OVERDUE = "Beats are overdue, so this may be out of date. Find out why: heartbeat doctor";

export function printStatus(shell: Shell, { json }: { json?: boolean }): void {
  const { terminal } = shell;
  const open = snapshot(shell);
  const status = statusJson(shell, open, { untrusted: terminal.interactive });
  if (json) {
    terminal.json(status);
    return;
  }
  const { model, strip, lastBeat } = status;
  const zone = open.config.timezone;
  const summary = [
    statusLine(open),
    open.overdue && terminal.style("yellow", OVERDUE),
    model && `Model today: ${model.calls} of ${counted(model.dailyCalls, "call")}, $${model.costUsd.toFixed(3)}`,
    lastBeat && `\n${renderStrip(strip, zone, terminal)}`,
  ];
  const view = {
    now: open.now,
    zone,
    tappable: false,
    brief: false,
    details: terminal.interactive || "trusted",
  } as const;
  terminal.print(
    renderScreen(
      {
        headline: summary.filter(Boolean).join("\n"),
        sections: sections(terminal.interactive ? open : forAgent(open), view),
      },
      terminal,
    ),
  );
}

/** Briefings send agents here for the whole list. */
function forAgent(open: Snapshot): Snapshot {
  return {
    ...open,
    findings: open.findings.map((item) => ({
      ...item,
      finding: {
        ...item.finding,
        detail: item.finding.target.byStranger ? "" : item.finding.detail,
        target: withoutStrangersText(item.finding.target),
      },
    })),
    waiting: open.waiting.map((entry) => ({ ...entry, target: withoutStrangersText(entry.target) })),
  };
}
