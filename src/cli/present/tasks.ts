import { listTasks, type TaskList, type TaskRow } from "../../app/tasks/list.ts";
import { formatDuration } from "../../system/duration.ts";
import { oneLine, printable } from "../../system/text.ts";
import { localTime } from "../../system/time.ts";
import type { Shell } from "../shell.ts";
import type { Terminal } from "../terminal.ts";

const NO_BEATS = "Tasks run only at beats, and there has been none lately. Find out why: heartbeat doctor";

export function printTasks(shell: Shell, { json }: { json?: boolean }): void {
  const { terminal } = shell;
  const list = listTasks(shell);
  const { shortage } = list;
  if (json) {
    terminal.json(list.rows);
    if (shortage) terminal.warn(shortage);
  } else if (list.rows.length === 0) {
    terminal.print(`No tasks in ${oneLine(list.path)}.`);
    terminal.print("A task is a heading with a line like when: daily at 7pm under it, outside any comment or code.");
    if (!list.exists) terminal.print("For a file to start from, run: heartbeat agent init");
  } else {
    const rows = list.rows.map((row) => describeRow(row, list, terminal));
    const warnings = [shortage && terminal.style("yellow", shortage), !list.isBeating && NO_BEATS];
    terminal.print([...rows, ...warnings].filter(Boolean).join("\n\n"));
  }
}

export async function printTaskRun(shell: Shell, typedName: string): Promise<void> {
  const { terminal } = shell;
  const { runTask } = await import("../../app/tasks/run.ts");
  const observer = { ...shell.observer, note: (text: string) => terminal.print(printable(text)) };
  const { name, outcome } = await runTask({ ...shell, observer }, typedName);
  if (outcome === "sent") terminal.print(`Sent "${name}".`);
  else if (outcome === "nothing") terminal.print("The model had nothing to say (HEARTBEAT_OK), so nothing was sent.");
  else terminal.warn("No channel is set up, so nothing was sent. Set one up with: heartbeat init");
}

function describeRow(row: TaskRow, list: TaskList, terminal: Terminal): string {
  const title = `${terminal.style("bold", row.name ?? "HEARTBEAT.md")} ${terminal.style("dim", `(line ${row.line})`)}`;
  const details = [
    row.when && `${row.do}, ${row.when}`,
    row.next && describeNext(Date.parse(row.next), list),
    row.problem && terminal.style("yellow", row.problem),
  ];
  return [title, ...details.filter(Boolean)].join("\n  ");
}

function describeNext(next: number, { now, zone }: TaskList): string {
  const { weekday, date, clock } = localTime(next, zone);
  return `next: ${weekday} ${date} ${clock}, in ${formatDuration(next - now)}`;
}
