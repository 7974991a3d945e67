import { statSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../system/files.ts";
import { takeBlockTasks } from "./block.ts";
import { takeHeadedTasks } from "./headed.ts";
import { findHints } from "./hints.ts";
import { linesOf, readLines, splitSections, textOf } from "./markdown.ts";
import type { Task, TaskFault, TaskFile } from "./types.ts";

const MAX_TASKS = 100;
/** With the name above it, this fits one Telegram message. */
export const MAX_TEXT_LENGTH = 4000;

export function taskFilePath(agentFolder: string): string {
  return join(agentFolder, "HEARTBEAT.md");
}

/** An absent file holds no task. One that cannot be read throws a UserError. */
export function readTaskFile(agentFolder: string): TaskFile {
  const path = taskFilePath(agentFolder);
  const markdown = readText(path);
  return { ...parseTasks(markdown ?? ""), editedAt: markdown === null ? 0 : statSync(path).mtimeMs };
}

export function parseTasks(markdown: string): Omit<TaskFile, "editedAt"> {
  const { lines, unclosed } = readLines(markdown);
  const blocks = takeBlockTasks(lines);
  const headed = takeHeadedTasks(splitSections(blocks.rest));
  const found = [...blocks.found, ...headed.found].sort(byLine);
  const tasks: Task[] = [];
  const faults: TaskFault[] = [];
  for (const candidate of found.slice(0, MAX_TASKS)) {
    const result = "problem" in candidate ? candidate : checked(candidate, tasks);
    if ("problem" in result) faults.push(result);
    else tasks.push(result);
  }
  const surplus = found[MAX_TASKS];
  if (surplus) {
    const problem = `the tasks from here on are over the limit of ${MAX_TASKS}`;
    faults.push({ name: null, line: surplus.line, problem, mend: "Remove some." });
  }
  if (unclosed) {
    const problem = `${unclosed.mark} is never closed, so no task below it is read`;
    faults.push({ name: null, line: unclosed.line, problem, mend: "Close it or remove it." });
  }
  const taskLines = found.map(({ line }) => line);
  const hints = findHints(headed.rest, taskLines).slice(0, MAX_TASKS);
  return { tasks, faults, hints, guidance: textOf(headed.rest.flatMap(linesOf)) };
}

export function isSameName(one: string, other: string): boolean {
  return one.localeCompare(other, "en", { sensitivity: "accent" }) === 0;
}

export function byLine(one: { line: number }, other: { line: number }): number {
  return one.line - other.line;
}

function checked(task: Task, earlier: Task[]): Task | TaskFault {
  const { name, line, action, text } = task;
  if (action !== "think" && text.length > MAX_TEXT_LENGTH) {
    return { name, line, problem: `its text is over the limit of ${MAX_TEXT_LENGTH} characters`, mend: "Shorten it." };
  }
  const namesake = earlier.find((other) => isSameName(other.name, name));
  if (!namesake) return task;
  return { name, line, problem: `the task on line ${namesake.line} has the same name`, mend: "Rename one of them." };
}
