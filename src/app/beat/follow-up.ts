import type { Receipt } from "../../channels/types.ts";
import { isOpen } from "../../ledger/ledger.ts";
import type { Report } from "../../ledger/report.ts";
import { findingForAgent } from "../../report/json.ts";
import type { Runtime } from "../runtime.ts";
import { hasTasks, type Sight } from "./look.ts";
import { ping } from "./ping.ts";

/** What comes after the message, and so can neither delay nor change it: the log, the ping, the model and tasks. */
export async function followUp(run: Runtime, sight: Sight, report: Report, receipt: Receipt): Promise<void> {
  const { log } = run;
  const isFullBeat = report.observation.coverage !== "some";
  log(summary(report, receipt, run.now() - report.now));

  const pingFault = isFullBeat && receipt.delivery !== "off" ? await ping(run, receipt.delivery !== "failed") : null;
  if (pingFault) log(pingFault);
  if (sight.fault) return;

  const news = report.findings.filter((item) => item.reason === "new");
  if (run.config.model && receipt.delivery === "sent" && report.sound && news.length > 0) {
    const { addNote } = await import("../tasks/note.ts");
    await addNote(run, news.map(findingForAgent), receipt.messageId);
  }
  if (isFullBeat && hasTasks(run)) {
    const { runDueTasks } = await import("../tasks/tasks.ts");
    await runDueTasks(run);
  }
}

function summary({ status, observation, findings, causes }: Report, receipt: Receipt, milliseconds: number): string {
  const unchecked = causes.filter(isOpen);
  const fields = {
    status,
    repos: observation.repos.length,
    findings: findings.filter(isOpen).length,
    new: findings.filter((item) => item.reason === "new").length,
    resolved: findings.filter((item) => !isOpen(item)).length,
    unchecked: unchecked.length,
    delivery: receipt.delivery,
    duration: `${milliseconds}ms`,
  };
  const counts = Object.entries(fields).map(([name, value]) => `${name}=${value}`);
  const reasons = [...new Set(unchecked.map((item) => item.cause.reason))].slice(0, 3);
  return [counts.join(" "), ...reasons, ...(receipt.delivery === "failed" ? [receipt.why] : [])].join(" | ");
}
