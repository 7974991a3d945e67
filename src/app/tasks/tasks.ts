import type { Notice } from "../../ledger/types.ts";
import { DAY } from "../../system/duration.ts";
import { explain } from "../../system/errors.ts";
import { formatMoment } from "../../system/time.ts";
import { TaskHistory, type TaskRecord } from "../../tasks/history.ts";
import { dueSlot, isEveryBeat } from "../../tasks/slots.ts";
import type { Task, TaskFault, TaskFile } from "../../tasks/types.ts";
import type { Runtime } from "../runtime.ts";
import { sendTask, textToSend } from "./actions.ts";
import { describeFault, loadTasks } from "./load.ts";

const MOST_NOTICES = 3;

/** What keeps tasks from running, for the beat's message. Writes nothing and never throws. */
export function taskFaults(run: Runtime): Notice[] {
  try {
    const file = loadTasks(run);
    const faults = [
      ...file.faults.map((fault) => `${describeFault(fault)} ${fault.mend}`),
      ...recentFailures(run, file),
    ];
    return [
      ...firstFew(faults, "more").map((text) => ({ text, lasting: true })),
      ...firstFew(file.hints.map(describeHint), "more like these").map((text) => ({ text, lasting: true, once: true })),
    ];
  } catch (error) {
    return [{ text: `No task can run: ${explain(error)}`, lasting: true }];
  }
}

function firstFew(texts: string[], more: string): string[] {
  if (texts.length <= MOST_NOTICES) return texts;
  return [...texts.slice(0, MOST_NOTICES), `${texts.length - MOST_NOTICES} ${more} in: heartbeat tasks list`];
}

/** Without its line, or each edit above it would make it news again. */
function describeHint({ name, problem, mend }: TaskFault): string {
  return `HEARTBEAT.md${name ? ` (${name})` : ""}: ${problem}. ${mend}`;
}

function recentFailures({ home, config, now }: Runtime, file: TaskFile): string[] {
  const history = new TaskHistory(home, file, now());
  return file.tasks.flatMap((task) => {
    const { failure } = history.of(task);
    if (!failure || now() - failure.at > DAY) return [];
    // With the latest time, a task that fails on every beat would be news on every beat.
    const problem = `it failed at ${formatMoment(failure.since ?? failure.at, now(), config.timezone)}`;
    return `${describeFault({ ...task, problem })} ${failure.reason}`;
  });
}

/** Runs each task whose slot has come. With none due and none new it writes nothing. Never throws. */
export async function runDueTasks(run: Runtime, { isPulse = false } = {}): Promise<void> {
  try {
    const now = run.now();
    const file = loadTasks(run);
    const history = new TaskHistory(run.home, file, now);
    history.saveNewTasks();
    // A slow model must not hold up a reminder.
    const tasks = file.tasks.toSorted(
      (one, other) => Number(one.action === "think") - Number(other.action === "think"),
    );
    for (const task of tasks) {
      const { doneUntil, failure } = history.of(task);
      const slot = dueSlot(task.when, doneUntil, now, run.config);
      if (slot === null || run.signal.aborted) continue;
      // A send whose confirmation was lost may have sounded, so it is tried again by beats, and not every minute.
      const waitsForBeat = isEveryBeat(task.when) || (failure !== undefined && failure.at >= slot);
      if (!(isPulse && waitsForBeat)) await runSlot(run, task, slot, history);
    }
  } catch (error) {
    // The next whole beat meets the same fault.
    if (!isPulse) run.log(`Tasks stopped: ${explain(error)}`);
  }
}

/** Throws where the history cannot be written. */
async function runSlot(run: Runtime, task: Task, slot: number, history: TaskHistory): Promise<void> {
  const { doneUntil, unsent, failure: last } = history.of(task);
  // A task whose run could not be recorded would run on every beat, so the disk is tried first.
  history.record(task, history.of(task));
  let text = unsent?.slot === slot ? unsent.answer : null;
  try {
    text ??= await textToSend(run, task);
  } catch (error) {
    // A model that failed is not asked again before the next slot.
    return history.record(task, { doneUntil: slot, failure: failure(run, task, error, last) });
  }

  const pending = { doneUntil, unsent: text && task.action === "think" ? { slot, answer: text } : undefined };
  if (pending.unsent) history.record(task, pending);
  try {
    if (text !== null) await sendTask(run, task, text);
  } catch (error) {
    return history.record(task, { ...pending, failure: failure(run, task, error, last) });
  }
  history.record(task, { doneUntil: slot });
  run.log(`Task "${task.name}" ran`);
}

function failure(run: Runtime, task: Task, error: unknown, last: TaskRecord["failure"]): TaskRecord["failure"] {
  run.log(`Task "${task.name}" failed: ${explain(error)}`);
  const at = run.now();
  const reason = run.secrets.redact(explain(error));
  return { at, since: last?.reason === reason ? last.since : at, reason };
}
