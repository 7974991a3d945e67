import type { Receipt } from "../../channels/types.ts";
import { isOpen, type Ledger } from "../../ledger/ledger.ts";
import type { Report } from "../../ledger/report.ts";
import { isWhole } from "../../ledger/types.ts";
import { findingForAgent } from "../../report/json.ts";
import type { Runtime } from "../runtime.ts";
import { hasTasks, type Look } from "./look.ts";
import { ping } from "./ping.ts";

/** What comes after the message, and so can neither delay nor change it. */
export async function followUp(
  run: Runtime,
  ledger: Ledger,
  { fault, requests }: Look,
  report: Report,
  receipt: Receipt,
  { hasPulses = run.config.pulse !== undefined }: { hasPulses?: boolean },
): Promise<void> {
  const { observation } = report;
  const isPulse = observation.coverage === "pulse";
  if (!isPulse || receipt.delivery !== "held") run.log(summary(report, receipt, run.now() - report.now));
  const isPinged = isWhole(observation) && receipt.delivery !== "off";
  const pingFault = isPinged ? await ping(run, receipt.delivery !== "failed") : null;
  if (pingFault) run.log(pingFault);
  const lastMail = report.mail.at(-1);
  if (lastMail && receipt.delivery === "sent") {
    const { noteMailed } = await import("../../workspace/mail.ts");
    noteMailed(run.home, lastMail.id, run.now());
  }
  if (fault) return;

  if (ledger.findings.some(({ finding }) => finding.holder)) {
    const { handOver } = await import("../handover/hand.ts");
    await handOver(run, ledger);
  }
  if (requests.length > 0 && run.channel.chat) {
    const { sendViews } = await import("../chat/views.ts");
    await sendViews(run, run.channel.chat, requests);
  }
  if (hasPulses && isWhole(observation)) {
    const { preparePulses } = await import("../pulse/prepare.ts");
    await preparePulses(run, ledger, report.now);
  }
  const news = report.findings.filter((item) => item.reason === "new");
  // The note is meant to be silent, which Slack cannot do.
  const takesNote = run.config.model && run.channel.name !== "slack";
  if (takesNote && receipt.delivery === "sent" && report.sound && news.length > 0) {
    const { addNote } = await import("../tasks/note.ts");
    await addNote(run, news.map(findingForAgent), receipt.messageId);
  }
  if (observation.coverage !== "some" && hasTasks(run)) {
    const { runDueTasks } = await import("../tasks/tasks.ts");
    await runDueTasks(run, { isPulse });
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
  return [
    `${observation.coverage === "pulse" ? "pulse " : ""}${counts.join(" ")}`,
    ...reasons,
    ...(receipt.delivery === "failed" ? [receipt.why] : []),
  ].join(" | ");
}
