import type { Delivery } from "../ledger/ledger.ts";
import { usageToday } from "../model/usage.ts";
import { type Readership, reportedCause, reportedFinding, reportedWaiting } from "../report/json.ts";
import { lastDay } from "../report/strip.ts";
import { formatDuration } from "../system/duration.ts";
import { counted } from "../system/text.ts";
import { formatMoment, localTime } from "../system/time.ts";
import type { Context } from "./context.ts";
import type { Snapshot } from "./snapshot.ts";

const DELIVERIES: Record<Delivery, string> = {
  sent: "sent",
  held: "not sent (held)",
  off: "printed only",
  failed: "NOT delivered",
};

/** What `status --json` prints. */
export function statusJson({ home }: Pick<Context, "home">, open: Snapshot, readership?: Readership) {
  const { now, status, beats, overdue, config } = open;
  const last = beats.at(-1);
  const today = () => localTime(now, config.timezone).date;
  return {
    status,
    lastBeat: last
      ? { at: new Date(last.at).toISOString(), status, delivery: last.delivery, repos: last.repos, overdue }
      : null,
    findings: open.findings.map((item) => reportedFinding(item, readership)),
    waiting: open.waiting.map(reportedWaiting),
    unchecked: open.causes.map(reportedCause),
    strip: lastDay(beats, config.every, now, config.timezone),
    model: config.model ? { dailyCalls: config.model.dailyCalls, ...usageToday(home, today()) } : null,
  };
}

/** `Last beat 11:30, 10 min ago: alert · 7 repositories · sent` */
export function statusLine({ now, status, beats, config }: Snapshot): string {
  const last = beats.at(-1);
  if (!last) return `No ${status ? "whole " : ""}beat has run yet. Run one with: heartbeat check`;
  const when = `${formatMoment(last.at, now, config.timezone)}, ${formatDuration(now - last.at)} ago`;
  const verdict = status === "clear" ? "all clear" : status;
  const repos = counted(last.repos, "repository", "repositories");
  return `Last beat ${when}: ${verdict} · ${repos} · ${DELIVERIES[last.delivery]}`;
}
