import { describe, expect, test } from "vitest";
import { parseTasks } from "../../src/tasks/file.ts";
import { DAY, MINUTE } from "../support/index.ts";

const TASK = "## Water\nwhen: daily at 19:00\n";
const BLOCK = `tasks:

- name: stuck-work
  interval: 30m
  prompt: "Look for stuck work."
- name: old-branches
  interval: 1d
  prompt: Name old branches
`;

describe("a tasks: block", () => {
  const tasks = [
    { name: "stuck-work", when: { every: 30 * MINUTE }, action: "think", text: "Look for stuck work." },
    { name: "old-branches", when: { every: DAY }, action: "think", text: "Name old branches" },
  ];

  test.each([
    ["as OpenClaw documents it", BLOCK],
    ["indented", BLOCK.replace(/\n(?=.)/g, "\n  ")],
    ["indented by tabs", BLOCK.replaceAll("  ", "\t")],
    ["not indented", BLOCK.replaceAll("  ", "")],
    ["as front matter", `---\n${BLOCK}---\n`],
    ["with capitals and quotes", BLOCK.replace("tasks", "Tasks").replace("interval: 30m", "Interval: '30 min'")],
    ["with curly quotes", BLOCK.replace('"', "“").replace('"', "”")],
    [
      "with comments",
      BLOCK.replace("30m", "30m # often\n  # why").replace("- name: old", "# - name: off\n\n- name: old"),
    ],
    ["with a comment after each value", BLOCK.replace(/(stuck-work|30m|work\.")$/gm, "$1 # checked")],
    ["with words for intervals", BLOCK.replace("30m", "every 30m").replace("1d", "daily")],
    ["with other fields", `${BLOCK}  priority: low\n- name: off\n  enabled: false\n  interval: 1h\n  prompt: No\n`],
  ])("gives think tasks, %s", (_, block) => {
    const file = parseTasks(`# Mine\n${block}\n# Manner\n\n- Be brief.\n`);
    expect(file).toMatchObject({ tasks, faults: [], hints: [] });
    expect(file.guidance).toMatch(/^# Mine\s[\s-]*# Manner\n\n- Be brief\.$/);
  });

  test.each([
    ["Note: watch #14", "Note: watch #14"],
    ['"Say "hello" first"', 'Say "hello" first'],
    ['"One\\nTwo"', "One\nTwo"],
    ['"See C:\\work"', "See C:\\work"],
    ["'It''s late'", "It's late"],
    [
      "|\n    # Steps\n    - name: each\n\n    when: hourly\n      deeper",
      "# Steps\n- name: each\n\nwhen: hourly\n  deeper",
    ],
    [">-\n    One", "One"],
  ])("keeps the prompt %j whole", (written, text) => {
    const file = parseTasks(`tasks:\n- name: a\n  prompt: ${written}\n  interval: 1h\n${TASK}`);
    expect(file).toMatchObject({ tasks: [{ name: "a", text }, { name: "Water" }], faults: [] });
  });

  test.each([
    ["- name: bad\n  prompt: Look", "it has no interval:"],
    ["- name: bad\n  interval: 1h", "it has no prompt:"],
    ["- interval: 1h\n  prompt: Look", "it has no name:"],
    ["- name: bad\n  interval: 30\n  prompt: Look", '"interval: 30" is not a schedule'],
    ["- name: Stuck-Work\n  interval: 1h\n  prompt: Look", "line 3 has the same name"],
  ])("names the item %j, and runs the others", (item, problem) => {
    expect(parseTasks(BLOCK + item)).toMatchObject({
      tasks,
      faults: [{ line: 9, problem: expect.stringContaining(problem) }],
    });
  });
});

describe("what looks meant to run", () => {
  test.each([
    ["## On every heartbeat\n1. Look at the queue", "every heartbeat"],
    ["## Queue (every 10-15 min)\nLook at it.", "every 10m"],
    ["## Hourly\n### Queue\n- [ ] Look at it", "hourly"],
    ["## 🌅 Morning news (7:30 AM)\n- Read it", "daily at 7:30 am"],
    ["## Weekly audit (Sunday 3am)\n- List the skills", "sunday at 3am"],
    ["## Evening wrap-up\n- Sum up", "daily at 19:00"],
    ["## Monthly\n- Send the invoices", "0 9 1 * *"],
    ["## 每天 02:00\n- 备份", "daily at 02:00"],
    ["## Backup\n**Schedule:** weekdays at 18:00\nCopy it.", "weekdays at 18:00"],
    ["## Backup\n- Frequency: 4h", "every 4h"],
    ["## Backup\nCopy it.\n**When:** every evening, before bed", "daily at 19:00"],
    ["## Backup\nCopy it.\nwhen: teatime", "every 2h"],
    ["## Plan\n- [ ] Every morning (8am): read the news", "daily at 8am"],
    ["## Checks\n- [ ] Is the site up?", "every 2h"],
  ])("%j is told to add when: %s, also beside a task", (markdown, when) => {
    const { hints, faults } = parseTasks(`# Heartbeat\n${TASK}${markdown}`);
    expect({ hints, faults }).toMatchObject({
      hints: [{ mend: expect.stringContaining(`"when: ${when}"`) }],
      faults: [],
    });
    const mended = markdown.replace("\n", `\nwhen: ${when}\ndo: think\n`);
    expect(parseTasks(mended)).toMatchObject({ tasks: [{ action: "think" }], faults: [], hints: [] });
  });

  test.each([
    ["a list", "# Checklist\n\n- Is the site up?\n- Any mail?", "when: every 2h"],
    ["a list without a heading", "1. Is the site up?", "under a heading like"],
    ["a table", "# Plan\n| Task | Interval |\n|---|---|\n| Queue | 10 min |", "when: every 2h"],
    ["prose", "Look at the queue. If it is empty, say HEARTBEAT_OK.", "when: every 2h"],
    ["a fenced block", `\`\`\`yaml\n${BLOCK}\`\`\``, "delete the ``` lines"],
  ])("%s in a file with no task is named once", (_, markdown, mend) => {
    expect(parseTasks(markdown)).toMatchObject({ tasks: [], hints: [{ mend: expect.stringContaining(mend) }] });
  });

  test.each([
    ["comments written as headings", "# HEARTBEAT.md\n\n# Leave it empty to skip the calls.\n# - Daily: sum up\n"],
    ["an empty checklist", "# Heartbeat\n- [ ]\n-\n"],
    ["guidance", "# Manner\nBe brief. Never write after 22:00.\nWhen: the build is red, say so"],
    ["a list of rules beside a task", `# Manner\n- Be brief\n- Each answer is short\n- Quiet from 23:00\n${TASK}`],
    ["a heading that groups tasks", `# Daily routine\nBe brief.\n${TASK}`],
    ["a task's own checklist", `${TASK}- [ ] The fern\n### Weekly\n- [ ] The cactus`],
    ["times that are no schedule", `${TASK}## Quiet hours (23:00-08:00)\nBe still.\n## Done 2027-03-01 14:30\nMoved.`],
    ["a comment", "<!--\n## Hourly\n- [ ] Look\n-->"],
  ])("%s is left alone", (_, markdown) => {
    expect(parseTasks(markdown)).toMatchObject({ faults: [], hints: [] });
  });
});
