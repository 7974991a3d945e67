import { join } from "node:path";
import * as z from "zod";
import type { Home } from "../config/home.ts";
import { DAY } from "../system/duration.ts";
import { readState, writeState } from "../system/state.ts";
import type { Task, TaskFile } from "./types.ts";

const taskRecord = z.object({
  /** Slots up to here have run, or are older than the task. */
  doneUntil: z.number(),
  /** What the model said for a slot, until it has been sent: a failed send is not paid for twice. */
  unsent: z.object({ slot: z.number(), answer: z.string() }).optional(),
  /** `since` is the first of the runs in a row that failed for this reason. */
  failure: z.object({ at: z.number(), since: z.number().optional(), reason: z.string() }).optional(),
});
const history = z.object({ version: z.literal(1), tasks: z.record(z.string(), taskRecord) });

export type TaskRecord = z.infer<typeof taskRecord>;

/** What beats remember of each task in the file. A task with a new name or schedule starts afresh. */
export class TaskHistory {
  private readonly path: string;
  private readonly stored: Record<string, TaskRecord>;
  private readonly records: Record<string, TaskRecord> = {};
  private readonly fresh: TaskRecord;

  constructor(home: Home, file: TaskFile, now: number) {
    this.path = join(home.state, "tasks.json");
    this.stored = readState(this.path, history)?.tasks ?? {};
    this.fresh = { doneUntil: Math.min(file.editedAt, now) };
    for (const task of file.tasks) {
      const record = this.stored[keyOf(task)];
      // A clock set back a little repeats nothing. One that was far ahead must not silence the task until then.
      this.records[keyOf(task)] = record && record.doneUntil < now + DAY ? record : this.fresh;
    }
  }

  of(task: Task): TaskRecord {
    return this.records[keyOf(task)] ?? this.fresh;
  }

  /** Throws if the disk is full or read-only. */
  record(task: Task, record: TaskRecord): void {
    this.records[keyOf(task)] = record;
    this.save();
  }

  /** Notes when new tasks appeared, so that a later edit elsewhere in the file costs them no slot. */
  saveNewTasks(): void {
    if (JSON.stringify(this.records) !== JSON.stringify(this.stored)) this.save();
  }

  private save(): void {
    writeState(this.path, { version: 1, tasks: this.records });
  }
}

function keyOf({ name, when }: Task): string {
  return `${"every" in when ? when.every : when.cron} ${name.toLowerCase()}`;
}
