import { opensBlock } from "./block.ts";
import { guessWhen, startsWithTime } from "./guess.ts";
import type { Line, Section } from "./markdown.ts";
import { readSetting, taskName, withoutLead } from "./settings.ts";
import type { TaskFault } from "./types.ts";

const SCHEDULE_KEYS = new Set(["when", "schedule", "frequency", "interval", "cadence", "cron", "time", "run", "runs"]);
const CHECKBOX = /^\s*[-*+]\s+\[ \]\s+\S/;
/** In a file with no task at all, less is enough: any list or table, an order, or OpenClaw's word for "nothing to do". */
const ANY_WORK = /^\s*([-*+•]|\d+[.)])\s+(?!\[.?\]$)\S|^\||^(check|run|read|review|monitor|follow)\b|HEARTBEAT_OK/i;
/** Its time says when not to run, or when something happened. */
const NO_SCHEDULE = /\b(quiet|silent) (hours|time)|do not disturb|\d{4}-\d\d-\d\d \d/i;
const USUAL_WHEN = "every 2h";

/** Finds what looks meant to run among the sections that are no task. `taskLines` is where the tasks are. */
export function findHints(sections: Section[], taskLines: number[]): TaskFault[] {
  const hints: TaskFault[] = [];
  /** The level of the last heading that was named, while we are below it. Its task would hold these sections too. */
  let namedLevel = Number.POSITIVE_INFINITY;
  for (const [index, section] of sections.entries()) {
    const level = section.heading?.level ?? Number.POSITIVE_INFINITY;
    if (level <= namedLevel) namedLevel = Number.POSITIVE_INFINITY;
    const hint =
      fencedBlock(section) ??
      timedLine(section) ??
      (isOverText(sections, index, taskLines) ? timedHeading(section) : null) ??
      (level > namedLevel ? null : checklist(section, CHECKBOX));
    if (!hint) continue;
    hints.push(hint);
    namedLevel = Math.min(namedLevel, level);
  }
  if (hints.length > 0 || taskLines.length > 0) return hints;
  return sections.flatMap((section) => checklist(section, ANY_WORK) ?? []).slice(0, 1);
}

function fencedBlock({ lines }: Section): TaskFault | null {
  const line = lines.find((_, index) => opensBlock(lines, index));
  if (!line) return null;
  const mend = "To run its tasks, delete the ``` lines around it.";
  return { name: null, line: line.number, problem: "a tasks: block is inside a code block", mend };
}

/** `**Schedule:** daily at 9am`, or `- Every morning: read the news`. */
function timedLine(section: Section): TaskFault | null {
  for (const line of section.lines.filter(isProse)) {
    const setting = readSetting(line);
    const isSchedule = setting && SCHEDULE_KEYS.has(setting.key);
    const words = withoutLead(line).replace(/^[*_]+/, "");
    const when = isSchedule ? guessWhen(setting.value) : startsWithTime(words) && guessWhen(words);
    // Prose would have a capital.
    if (when || words.startsWith("when:"))
      return hint(section, line, "it has a schedule in its text", when || USUAL_WHEN);
  }
  return null;
}

function timedHeading(section: Section): TaskFault | null {
  const { heading } = section;
  const when = heading && !NO_SCHEDULE.test(heading.title) && guessWhen(heading.title);
  return heading && when ? hint(section, heading, "a schedule in a heading runs nothing", when) : null;
}

function checklist(section: Section, item: RegExp): TaskFault | null {
  const line = section.lines.find((candidate) => isProse(candidate) && item.test(candidate.text));
  return line ? hint(section, section.heading ?? line, "it looks like a checklist, but is no task", USUAL_WHEN) : null;
}

/** A heading before tasks, with no list of its own, only groups them. One over nothing is a comment, in OpenClaw. */
function isOverText(sections: Section[], index: number, taskLines: number[]): boolean {
  const { level = 0, number = 0 } = sections[index]?.heading ?? {};
  let end = index + 1;
  while ((sections[end]?.heading?.level ?? 0) > level) end++;
  const endLine = sections[end]?.heading?.number ?? Number.POSITIVE_INFINITY;
  const hasText = ({ lines }: Section) => lines.some(({ text }) => /[\p{L}\p{N}]/u.test(text));
  const isBeforeTask = taskLines.some((line) => line > number && line < endLine);
  const hasList = sections[index]?.lines.some(({ text }) => ANY_WORK.test(text));
  return isBeforeTask ? Boolean(hasList) : sections.slice(index, end).some(hasText);
}

function isProse({ text, isCode }: Line): boolean {
  return !isCode && !/^( {4}|\t|\s*>)/.test(text);
}

function hint({ heading }: Section, line: Line, problem: string, when: string): TaskFault {
  const place = heading ? "under its heading" : "under a heading like ## Checks";
  const mend = `To have the model do it, add "when: ${when}" and "do: think" as two lines ${place}.`;
  return { name: taskName(heading?.title), line: line.number, problem, mend };
}
