import { parseDocument } from "yaml";
import { oneLine } from "../system/text.ts";
import type { Line } from "./markdown.ts";
import { quote, taskName } from "./settings.ts";
import type { Task, TaskFault } from "./types.ts";
import { parseWhen } from "./when.ts";

const OPENING = /^\s*tasks\s*:\s*(#.*)?$/i;
const ITEM = /^\s*[-*]\s+(name|interval|prompt)\s*:/i;
const FIELD = /^(\s*(?:[-*]\s+)?)([\w-]+)\s*:(.*)$/;
const OWN_FIELD = /^(name|interval|prompt)\s*:/i;
const COMMENT = /^\s*#/;
const QUOTED = /^("(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(?:\s+#.*)?$/s;
const INTERVAL_WORDS = new Map([
  ["daily", "1d"],
  ["weekly", "1w"],
]);

/** The lines of one task, from its dash on. */
type Item = [Line, ...Line[]];

/** Takes out OpenClaw's `tasks:` blocks. Each item of `name`, `interval` and `prompt` is a think task. */
export function takeBlockTasks(lines: Line[]): { found: (Task | TaskFault)[]; rest: Line[] } {
  const items: Item[] = [];
  const rest: Line[] = [];
  let end = 0;
  for (const [index, line] of lines.entries()) {
    if (index < end) continue;
    if (line.isCode || !opensBlock(lines, index)) rest.push(line);
    else end = readBlock(lines, index + 1, items);
  }
  return { found: items.flatMap((item) => readItem(item) ?? []), rest };
}

/** `Tasks:` above plain bullets is only a list. */
export function opensBlock(lines: Line[], index: number): boolean {
  return OPENING.test(lines[index]?.text ?? "") && ITEM.test(lines[skipComments(lines, index + 1)]?.text ?? "");
}

/** Adds the block's items, and gives the index of the line after it. */
function readBlock(lines: Line[], start: number, items: Item[]): number {
  let index = skipComments(lines, start);
  const depth = depthOf(lines[index]?.text ?? "");
  for (let line = lines[index]; line; line = lines[++index]) {
    const { text } = line;
    const isBelowItem = !text || depthOf(text) > depth || OWN_FIELD.test(text.trim());
    if (ITEM.test(text) && depthOf(text) <= depth + 2) items.push([line]);
    else if (isBelowItem) items.at(-1)?.push(line);
    else {
      // A `#` line is a comment if the block goes on after it, and else the next heading.
      const next = skipComments(lines, index);
      if (!ITEM.test(lines[next]?.text ?? "")) break;
      index = next - 1;
    }
  }
  return index;
}

function skipComments(lines: Line[], from: number): number {
  let index = from;
  while (lines[index]?.text === "" || COMMENT.test(lines[index]?.text ?? "")) index++;
  return index;
}

/** Null for one that is switched off. */
function readItem(item: Item): Task | TaskFault | null {
  const fields = readFields(item);
  const word = (key: string) => oneLine(unquote((fields.get(key)?.[0] ?? "").replace(/\s#(?!\d).*/, "")));
  const name = taskName(word("name"));
  const line = item[0].number;
  const lacks = (key: string, example: string) => {
    return { name, line, problem: `it has no ${key}:`, mend: `Add a line like ${key}: ${example}.` };
  };
  if (/^(false|no|off)$/i.test(word("enabled"))) return null;
  if (!name) return lacks("name", "inbox");
  const interval = word("interval");
  if (!interval) return lacks("interval", "2h");
  const text = readValue(fields.get("prompt"));
  if (!text) return lacks("prompt", "Look for stuck work");

  const asWritten = parseWhen(interval);
  const schedule =
    "problem" in asWritten ? `every ${INTERVAL_WORDS.get(interval.toLowerCase()) ?? interval}` : interval;
  const when = parseWhen(schedule);
  if (!("problem" in when)) return { name, line, schedule, when, action: "think", text };
  const problem = `${quote({ key: "interval", value: interval })} ${when.problem}`;
  return { name, line, problem, mend: "Write it like interval: 30m, 2h or 1d." };
}

/**
 * Each field's lines. OpenClaw reads them one by one, so real blocks are often not YAML: to a YAML parser
 * `prompt: Note: be brief` is an error, and `prompt: Watch #14` ends after its first word.
 */
function readFields(item: Item): Map<string, string[]> {
  const fields = new Map<string, string[]>();
  let current: string[] = [];
  let column = Number.POSITIVE_INFINITY;
  for (const { text } of item) {
    const [, indent = "", key, value = ""] = FIELD.exec(text) ?? [];
    const isText = current === fields.get("prompt") && depthOf(text) > column;
    if (key && !isText) {
      current = [value.trim()];
      column = indent.length;
      fields.set(key.toLowerCase(), current);
    } else if (isText || !COMMENT.test(text)) {
      current.push(text);
    }
  }
  return fields;
}

function readValue([first = "", ...below]: string[] = []): string {
  const margin = depthOf(below.find(Boolean) ?? "");
  const rest = below.map((text) => text.slice(Math.min(margin, depthOf(text))));
  return /^[|>][+\-\d]*$/.test(first) ? rest.join("\n").trim() : unquote([first, ...rest].join("\n"));
}

function unquote(written: string): string {
  const value = written.trim();
  const quoted = QUOTED.exec(value)?.[1];
  const document = quoted ? parseDocument(quoted) : null;
  if (document?.errors.length === 0) return String(document.toJS()).trim();
  // It may have quotes inside its quotes, or a backslash that YAML does not know.
  return value.replace(/^["'“‘](.*)["'”’]$/s, "$1");
}

function depthOf(text: string): number {
  return text.slice(0, text.length - text.trimStart().length).replaceAll("\t", "    ").length;
}
