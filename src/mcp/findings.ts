import type { Context } from "../app/context.ts";
import { describeView, show as viewFinding } from "../app/show/show.ts";
import { snapshot } from "../app/snapshot.ts";
import { statusLine } from "../app/status.ts";
import { findingForAgent, reportedCause } from "../report/json.ts";
import { untrusted } from "../system/untrusted.ts";

const LONGEST_VIEW = 16_000;

/** Without what waits for the person, which is not an agent's to do, and may have a stranger's title. */
export function status(context: Context): string {
  const open = snapshot(context);
  const data = {
    status: open.status,
    findings: open.findings.map(findingForAgent),
    unchecked: open.causes.map(reportedCause),
  };
  const overdue = open.overdue ? "\nBeats are overdue, so this may be out of date." : "";
  return `${statusLine(open)}${overdue}\n${untrusted("findings", JSON.stringify(data))}`;
}

export async function show(context: Context, id: string): Promise<string> {
  return untrusted("finding", describeView(await viewFinding(context, id, { untrusted: false }), LONGEST_VIEW));
}
