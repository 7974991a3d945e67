import type { Shell as Context } from "../../cli/shell.ts";
import { agentFolder, loadConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { hasGap } from "../../ledger/history.ts";
import { loadLedger } from "../../ledger/store.ts";
import { formatDuration } from "../../system/duration.ts";
import { oneLine } from "../../system/text.ts";
import { formatMoment, localTime } from "../../system/time.ts";
import { type Task, type TaskFault, taskFilePath } from "../../tasks/file.ts";
import { TaskHistory } from "../../tasks/history.ts";
import { nextRun } from "../../tasks/slots.ts";
import { loadTasks } from "./actions.ts";

const NO_BEATS = "Tasks run only at beats, and there has been none lately. Find out why: heartbeat doctor";
const NEVER = "No beat falls inside activeHours when it is due. Widen them, or give the task a time of its own.";

/** One element of `tasks list --json`. */
interface Row {
  name: string | null;
  line: number;
  when: string | null;
  do: Task["action"] | null;
  /** The beat that will run it, as an ISO time. */
  next: string | null;
  /** Why it will not run, or why its last run failed, and the mend. */
  problem: string | null;
}

export function listTasks(context: Context, { json }: { json?: boolean }): void {
  const { home, terminal } = context;
  const config = loadConfig(home);
  const now = context.now();
  const file = loadTasks({ home, config });
  const history = new TaskHistory(home, file, now);
  const rows = [...file.tasks.map((task) => taskRow(task, history, config, now)), ...file.faults.map(faultRow)];
  rows.sort((one, other) => one.line - other.line);

  if (json) {
    terminal.json(rows);
  } else if (rows.length === 0) {
    terminal.print(`No tasks in ${oneLine(taskFilePath(agentFolder(home, config)))}.`);
    terminal.print("A task is a heading with a line like when: daily at 7pm under it, outside any comment or code.");
    if (file.editedAt === 0) terminal.print("For a file to start from, run: heartbeat agent init");
  } else {
    terminal.print(rows.map((row) => describeRow(context, row, config, now)).join("\n\n"));
    const ledger = loadLedger(home);
    if (ledger.beats.length === 0 || hasGap(ledger, config.every, now)) terminal.print(`\n${NO_BEATS}`);
  }
}

function taskRow(task: Task, history: TaskHistory, config: Config, now: number): Row {
  const { doneUntil, failure } = history.of(task);
  const next = nextRun(task.when, doneUntil, now, config);
  const failed = failure && `It failed at ${formatMoment(failure.at, now, config.timezone)}. ${failure.reason}`;
  return {
    name: task.name,
    line: task.line,
    when: task.schedule,
    do: task.action,
    next: next === null ? null : new Date(next).toISOString(),
    problem: next === null ? NEVER : (failed ?? null),
  };
}

function faultRow({ name, line, problem, mend }: TaskFault): Row {
  return { name, line, when: null, do: null, next: null, problem: `Cannot run: ${problem}. ${mend}` };
}

function describeRow({ terminal }: Context, row: Row, config: Config, now: number): string {
  const title = `${terminal.style("bold", row.name ?? "HEARTBEAT.md")} ${terminal.style("dim", `(line ${row.line})`)}`;
  const details = [
    row.when && `${row.do}, ${row.when}`,
    row.next && describeNext(Date.parse(row.next), config, now),
    row.problem && terminal.style("yellow", row.problem),
  ];
  return [title, ...details.filter(Boolean)].join("\n  ");
}

function describeNext(next: number, { timezone }: Config, now: number): string {
  const { weekday, date, clock } = localTime(next, timezone);
  return `next: ${weekday} ${date} ${clock}, in ${formatDuration(next - now)}`;
}
