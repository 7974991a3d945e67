import type { When } from "./when.ts";

export const ACTIONS = ["send", "ask", "think"] as const;

export interface Task {
  name: string;
  /** The line of its heading, or of its item in a `tasks:` block. */
  line: number;
  /** The `when:` value as it was written. */
  schedule: string;
  when: When;
  action: (typeof ACTIONS)[number];
  text: string;
}

/** Why something in the file will not run. */
export interface TaskFault {
  name: string | null;
  line: number;
  problem: string;
  mend: string;
}

export interface TaskFile {
  tasks: Task[];
  faults: TaskFault[];
  /** What is no task, but looks meant to run. It may be guidance after all, so a message names it only once. */
  hints: TaskFault[];
  /** The text outside tasks, which the model is given. */
  guidance: string;
  editedAt: number;
}
