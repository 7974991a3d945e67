import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseTasks, readTaskFile } from "../../src/tasks/file.ts";
import { PROJECT, sandbox } from "../support/index.ts";

const GOOD = "## Good\nwhen: every 2h\n";
const reflection = { name: "Reflection", when: { cron: "0 19 * * *" }, action: "ask", text: "How was it?" };

test.each([
  ["as documented", "## Reflection\nwhen: daily at 19:00\ndo: ask\n\nHow was it?\n"],
  ["byte-order mark and CRLF", "\uFEFF## Reflection\r\nwhen: daily at 19:00\r\ndo: ask\r\n\r\nHow was it?\r\n"],
  ["stray spaces and capitals", " ##  Reflection ## \n\n\tWhen :  Daily at 7 PM  \n DO:Ask\nHow was it?  "],
  ["no space after the marks", "##Reflection\ndo: ask\nwhen: daily at 19:00\nHow was it?"],
  ["a list in bold", "# Reflection\n- **When:** `0 19 * * *`\n* **do**: “ask”\n\nHow was it?"],
  ["the text first", "## Reflection\nHow was it?\n\nwhen: daily at 19:00\ndo: ask"],
  ["comments", "## Reflection <!-- a -->\nwhen: daily at 19:00 <!-- b\nc -->\ndo: ask\n\nHow was it?\n<!-- d -->"],
  ["an underlined heading", "# Mine\n\nReflection\n---\n\nwhen: daily at 19:00\ndo: ask\n\nHow was it?\n---\n"],
  ["a numbered list", "## Reflection\nHow was it?\n\n1. ⏰ **When: every evening at 7**\n2. *Do:* ask"],
  ["a nested list", "## Reflection\nHow was it?\n    - when: 0 19 * * * # evenings\n    - do: ask"],
  ["rules", "---\n## Reflection\nwhen: daily at 19:00\ndo: ask\n---\nHow was it?\n\n---\n"],
])("a task reads the same: %s", async (_, markdown) => {
  const box = await sandbox();
  box.write("agent/HEARTBEAT.md", markdown);
  expect(readTaskFile(box.path("agent"))).toMatchObject({ tasks: [reflection], faults: [] });
});

test.each([
  ["a code fence", `\`\`\`markdown\n${GOOD}\`\`\``],
  ["a fence in a fence", `~~~~\n~~~\n${GOOD}~~~\n~~~~`],
  ["indented code", "Like this:\n\n    ## Good\n    when: every 2h"],
  ["a comment", `<!--\n${GOOD}-->`],
  ["a comment that starts in a sentence", `Off for now <!-- because\n\n${GOOD}-->`],
  ["a quotation", "> ## Good\n> when: every 2h"],
  ["prose", "## Style\nDo: keep it short\nBe dry.\nWhen: the build is red, say so"],
  ["an empty file", ""],
])("no task is in %s", (_, markdown) => {
  expect(parseTasks(markdown)).toMatchObject({ tasks: [], faults: [] });
});

test.each([
  ["a wrong schedule", "## Bad\n\nwhen: now and then", 5, '"when: now and then" is not a schedule'],
  ["an empty schedule", "## Bad\nwhen:", 4, "is not a schedule"],
  ["an unknown action", "## Bad\nwhen: every 2h\ndo: rm -rf", 5, "do: is not known"],
  ["no schedule", "## Bad\ndo: ask", 3, "no when: line"],
  ["a mistyped when", "## Bad\nwhn: daily at 7pm", 4, '"whn: daily at 7pm" is not known'],
  ["a mistyped do", "## Bad\nwhen: every 2h\naction: ask", 5, '"action: ask" is not known'],
  ["a wrong schedule below the text", "## Bad\nRemind me.\nwhen: evry day at 7pm", 5, "is not a schedule"],
  ["a heading that is none", "## Bad\nwhen: every 2h\n\n**Other**\nwhen: every 3h", 7, "second when: line"],
  ["an empty heading", "##\nwhen: every 2h", 4, "has no heading"],
  ["a name used twice", "## GOOD\nwhen: every 3h", 3, "line 1 has the same name"],
  ["a text too long", `## Bad\nwhen: every 2h\n${"x".repeat(4001)}`, 3, "limit of 4000"],
  ["an open comment", "# Notes\n<!--\n## Hidden\nwhen: every 2h", 4, "never closed"],
  ["an open fence", "# Notes\n```\n## Hidden\nwhen: every 2h", 4, "never closed"],
])("%s is named with its line, and spoils no other task", (_, markdown, line, problem) => {
  expect(parseTasks(GOOD + markdown)).toMatchObject({
    tasks: [{ name: "Good", action: "send" }],
    faults: [{ line, problem: expect.stringContaining(problem) }],
  });
});

test("a task keeps its subsections and code, and the rest is guidance", () => {
  const text = "Type `<!--` to start.\n### Details\n```sh\n# comment\n```";
  const { tasks, guidance } = parseTasks(`# Mine\nBe brief.\n${GOOD}${text}\n## Tone\n<!-- not this -->\nDry.`);
  expect(tasks.map((task) => task.text)).toEqual([text]);
  expect(guidance).toBe("# Mine\nBe brief.\n## Tone\nDry.");
});

test("tasks past the limit are refused", () => {
  const { tasks, faults } = parseTasks(Array.from({ length: 150 }, (_, n) => `# ${n}\nwhen: hourly\n`).join(""));
  expect(tasks).toHaveLength(100);
  expect(faults).toMatchObject([{ line: 201, problem: expect.stringContaining("limit of 100") }]);
});

test("the template starts nothing until its example is turned on", () => {
  const template = readFileSync(`${PROJECT}/config/agent/HEARTBEAT.md`, "utf8");
  expect(parseTasks(template)).toMatchObject({ tasks: [], faults: [], hints: [] });
  const turnedOn = template.replace("<!--\n## ", "## ").replace(/-->\n$/, "");
  expect(parseTasks(turnedOn)).toMatchObject({ tasks: [{ name: "Evening reflection", action: "ask" }], faults: [] });
});
