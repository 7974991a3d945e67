import { agentFolder, loadConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { counted } from "../../system/text.ts";
import { formatMoment, type Zone } from "../../system/time.ts";
import { byLine, taskFilePath } from "../../tasks/file.ts";
import { TaskHistory } from "../../tasks/history.ts";
import { mostRunsADay, nextRun } from "../../tasks/slots.ts";
import type { Task, TaskFault } from "../../tasks/types.ts";
import type { Context } from "../context.ts";
import { snapshot } from "../snapshot.ts";
import { loadTasks } from "./load.ts";

const NEVER = "No beat falls inside activeHours when it is due. Widen them, or give the task a time of its own.";

/** One element of `tasks list --json`. */
export interface TaskRow {
  name: string | null;
  line: number;
  when: string | null;
  do: Task["action"] | null;
  /** The beat or pulse that will run it, as an ISO time. */
  next: string | null;
  /** Why it will not run, or why its last run failed, and the mend. */
  problem: string | null;
}

export interface TaskList {
  path: string;
  exists: boolean;
  rows: TaskRow[];
  /** Says so where the think tasks need more calls than a day allows. */
  shortage: string | null;
  /** Without beats, no task runs. */
  isBeating: boolean;
  now: number;
  zone: Zone;
}

export function listTasks(context: Pick<Context, "home" | "now">): TaskList {
  const { home } = context;
  const config = loadConfig(home);
  const { now, beats, overdue } = snapshot(context);
  const file = loadTasks({ home, config });
  const history = new TaskHistory(home, file, now);
  const faults = [...file.faults, ...file.hints];
  return {
    path: taskFilePath(agentFolder(home, config)),
    exists: file.editedAt > 0,
    rows: [...file.tasks.map((task) => taskRow(task, history, config, now)), ...faults.map(faultRow)].sort(byLine),
    shortage: callShortage(file.tasks, config, now),
    isBeating: beats.length > 0 && !overdue,
    now,
    zone: config.timezone,
  };
}

function callShortage(tasks: Task[], config: Config, now: number): string | null {
  const schedules = tasks.filter(({ action }) => action === "think").map(({ when }) => when);
  const needed = mostRunsADay(schedules, now, config);
  if (!config.model || needed <= config.model.dailyCalls) return null;
  const need = `The think tasks need up to ${counted(needed, "call")} a day`;
  return `${need}, and model.dailyCalls allows ${config.model.dailyCalls}. Raise it, or run them less often.`;
}

function taskRow(task: Task, history: TaskHistory, config: Config, now: number): TaskRow {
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

function faultRow({ name, line, problem, mend }: TaskFault): TaskRow {
  return { name, line, when: null, do: null, next: null, problem: `Cannot run: ${problem}. ${mend}` };
}
