import { distance } from "fastest-levenshtein";
import { type Line, linesOf, type Section, textOf } from "./markdown.ts";
import { quote, readSetting, type Setting, taskName } from "./settings.ts";
import { ACTIONS, type Task, type TaskFault } from "./types.ts";
import { parseWhen } from "./when.ts";

/** Indented this far without a bullet, a line is code. */
const INDENTED = /^( {4}|\t)(?!\s*[-*+] )/;

/** A section with settings, whose body includes its subsections. */
interface Draft {
  heading: Section["heading"];
  settings: [Setting, ...Setting[]];
  body: Line[];
}

/** Takes out the tasks that are a heading with a `when:` line under it. */
export function takeHeadedTasks(sections: Section[]): { found: (Task | TaskFault)[]; rest: Section[] } {
  const drafts: Draft[] = [];
  const rest: Section[] = [];
  let current: Draft | null = null;
  for (const section of sections) {
    const { heading, lines } = section;
    const [first, ...others] = findSettings(lines);
    if (first) {
      const settings: Draft["settings"] = [first, ...others];
      const settingLines = new Set(settings.map(({ line }) => line));
      current = { heading, settings, body: lines.filter((line) => !settingLines.has(line)) };
      drafts.push(current);
      continue;
    }
    if (!heading || !current?.heading || heading.level <= current.heading.level) current = null;
    if (current) for (const line of linesOf(section)) current.body.push(line);
    else rest.push(section);
  }
  return { found: drafts.map(readTask), rest };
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
  const makesATask = (setting: Setting) => distance(setting.key, "when") <= 2 || (isKnown(setting) && isValid(setting));
  return settings.some(makesATask) ? settings : [];
}

function isKnown({ key }: Setting): boolean {
  return key === "when" || key === "do";
}

/** `whn: daily at 7pm`, `action: ask`. */
function isMistyped(setting: Setting): boolean {
  return !isKnown(setting) && isValid({ ...setting, key: distance(setting.key, "when") <= 2 ? "when" : "do" });
}

function isMeant(setting: Setting): boolean {
  const namesATime = setting.key === "when" && /\d ?([ap]m|[hm]\b)|\d:\d\d/i.test(setting.value);
  return isKnown(setting) && (namesATime || isValid(setting)) && !INDENTED.test(setting.line.text);
}

function isValid({ key, value }: Setting): boolean {
  return key === "when" ? !("problem" in parseWhen(value)) : parseAction(value) !== undefined;
}

function parseAction(value: string): Task["action"] | undefined {
  return ACTIONS.find((action) => action === value.toLowerCase());
}

function readTask({ heading, settings, body }: Draft): Task | TaskFault {
  const name = taskName(heading?.title);
  const fault = (line: Line, problem: string, mend: string) => ({ name, line: line.number, problem, mend });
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
  return { name, line: heading.number, schedule: schedule.value, when, action, text: textOf(body) };
}
