import { statSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../system/files.ts";
import { oneLine, shorten } from "../system/text.ts";
import { type Line, readSections, type Section } from "./markdown.ts";
import { parseWhen, type When } from "./when.ts";

const MAX_TASKS = 100;
const MAX_NAME_LENGTH = 80;
/** With the name above it, this fits one Telegram message. */
export const MAX_TEXT_LENGTH = 4000;
const ACTIONS = ["send", "ask", "think"] as const;
/** Also as a list item or in bold: `- **When:** daily at 7pm`. */
const SETTING = /^\s*(?:[-*+]\s+)?(?:(\*\*|__)([a-z]+)(?::\1|\1\s*:)|([a-z]+)\s*:)(.*)$/i;
const RULE = /^\s*([-*_=])\1{2,}$/;

export interface Task {
  name: string;
  /** The line of its heading. */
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
  /** The text outside tasks, which the model is given. */
  guidance: string;
  editedAt: number;
}

interface Setting {
  key: string;
  value: string;
  line: Line;
}

/** A section with settings, whose body includes its subsections. */
interface Draft {
  heading: Section["heading"];
  settings: [Setting, ...Setting[]];
  body: Line[];
}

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
  const { sections, unclosed } = readSections(markdown);
  const { drafts, outside } = separate(sections);
  const tasks: Task[] = [];
  const faults: TaskFault[] = [];
  for (const draft of drafts.slice(0, MAX_TASKS)) {
    const result = readTask(draft, tasks);
    if ("problem" in result) faults.push(result);
    else tasks.push(result);
  }
  const surplus = drafts[MAX_TASKS];
  if (surplus) {
    const problem = `the tasks from here on are over the limit of ${MAX_TASKS}`;
    faults.push({ name: null, line: surplus.settings[0].line.number, problem, mend: "Remove some." });
  }
  if (unclosed) {
    const problem = `${unclosed.mark} is never closed, so no task below it is read`;
    faults.push({ name: null, line: unclosed.line, problem, mend: "Close it or remove it." });
  }
  return { tasks, faults, guidance: textOf(outside) };
}

export function isSameName(one: string, other: string): boolean {
  return one.localeCompare(other, "en", { sensitivity: "accent" }) === 0;
}

function separate(sections: Section[]): { drafts: Draft[]; outside: Line[] } {
  const drafts: Draft[] = [];
  const outside: Line[] = [];
  let current: Draft | null = null;
  for (const { heading, lines } of sections) {
    const [first, ...others] = findSettings(lines);
    if (first) {
      const settings: Draft["settings"] = [first, ...others];
      const settingLines = new Set(settings.map(({ line }) => line));
      current = { heading, settings, body: lines.filter((line) => !settingLines.has(line)) };
      drafts.push(current);
      continue;
    }
    if (!heading || !current?.heading || heading.level <= current.heading.level) current = null;
    for (const line of heading ? [heading, ...lines] : lines) (current?.body ?? outside).push(line);
  }
  return { drafts, outside };
}

/** Below the first prose, a line like `When: the build is red` is prose too, unless its value could be meant. */
function findSettings(lines: Line[]): Setting[] {
  const settings: Setting[] = [];
  let atTop = true;
  for (const line of lines) {
    const setting = readSetting(line);
    if (setting && (atTop ? isKnown(setting) || isMistyped(setting) : isMeant(setting))) settings.push(setting);
    else if (line.text) atTop = false;
  }
  return settings.some((setting) => setting.key !== "do" || isValid(setting)) ? settings : [];
}

function readSetting(line: Line): Setting | null {
  const [, , boldKey, key = boldKey, value = ""] = (!line.isCode && SETTING.exec(line.text)) || [];
  return key ? { key: key.toLowerCase(), value: oneLine(value).replace(/^["'`“‘](.*)["'`”’]$/, "$1"), line } : null;
}

function isKnown({ key }: Setting): boolean {
  return key === "when" || key === "do";
}

/** `whn: daily at 7pm`, `action: ask`. */
function isMistyped(setting: Setting): boolean {
  return !isKnown(setting) && ["when", "do"].some((key) => isValid({ ...setting, key }));
}

function isMeant(setting: Setting): boolean {
  const namesATime = setting.key === "when" && /\d ?([ap]m|[hm]\b)|\d:\d\d/i.test(setting.value);
  return isKnown(setting) && (namesATime || isValid(setting)) && !/^( {4}|\t)/.test(setting.line.text);
}

function isValid({ key, value }: Setting): boolean {
  return key === "when" ? !("problem" in parseWhen(value)) : parseAction(value) !== undefined;
}

function parseAction(value: string): Task["action"] | undefined {
  return ACTIONS.find((action) => action === value.toLowerCase());
}

function readTask({ heading, settings, body }: Draft, earlier: Task[]): Task | TaskFault {
  const name = shorten(oneLine(heading?.title ?? ""), MAX_NAME_LENGTH) || null;
  const fault = (line: Line, problem: string, mend: string) => ({ name, line: line.number, problem, mend });
  const quote = ({ key, value }: Setting) => `"${key}: ${shorten(value, 60)}"`;
  if (!heading || !name) {
    return fault(settings[0].line, `${quote(settings[0])} has no heading`, "Put a line like ## Stand-up above it.");
  }

  const mistyped = settings.find(isMistyped);
  if (mistyped) return fault(mistyped.line, `${quote(mistyped)} is not known`, "A task has a when: and a do: line.");
  const [schedule, secondSchedule] = settings.filter(({ key }) => key === "when");
  const [verb, secondVerb] = settings.filter(({ key }) => key === "do");
  const repeated = secondSchedule ?? secondVerb;
  if (repeated) return fault(repeated.line, `it has a second ${repeated.key}: line`, "Give each task a ## heading.");
  if (!schedule) return fault(heading, "it has no when: line", "Add one, like when: daily at 7pm.");
  const when = parseWhen(schedule.value);
  if ("problem" in when) return fault(schedule.line, `${quote(schedule)} ${when.problem}`, when.mend);
  const action = verb ? parseAction(verb.value) : "send";
  if (!action) return fault(verb?.line ?? heading, "its do: is not known", "Write do: send, do: ask or do: think.");

  const text = textOf(body);
  if (action !== "think" && text.length > MAX_TEXT_LENGTH) {
    return fault(heading, `its text is over the limit of ${MAX_TEXT_LENGTH} characters`, "Shorten it.");
  }
  const namesake = earlier.find((task) => isSameName(task.name, name));
  if (namesake) return fault(heading, `the task on line ${namesake.line} has the same name`, "Rename one of them.");
  return { name, line: heading.number, schedule: schedule.value, when, action, text };
}

/** Rules around the text only set tasks apart. */
function textOf(lines: Line[]): string {
  const hasWords = ({ text }: Line) => text !== "" && !RULE.test(text);
  const kept = lines.slice(lines.findIndex(hasWords), lines.findLastIndex(hasWords) + 1);
  return kept
    .map(({ text }) => text)
    .join("\n")
    .trim();
}
