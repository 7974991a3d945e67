import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseConfig } from "../../src/config/load.ts";
import { parseRepoPattern } from "../../src/config/repos.ts";
import { configJsonSchema, defaultConfig } from "../../src/config/schema.ts";
import { parseHours } from "../../src/config/values.ts";
import { HOUR, MINUTE } from "../../src/system/duration.ts";
import { explain } from "../../src/system/errors.ts";

const shipped = (name) => readFileSync(new URL(`../../config/${name}`, import.meta.url), "utf8");
const parse = (text) => parseConfig(text, "config.yaml");

function refusal(text) {
  try {
    return parse(text);
  } catch (error) {
    return explain(error);
  }
}

test("the example shows the defaults, and its optional lines work once turned on", () => {
  const example = shipped("config.example.yaml");
  expect(parse(example)).toEqual({ ...defaultConfig(), repos: ["acme/app", "acme/ios-*", "!acme/ios-old"] });
  const turnedOn = parse(example.replace(/^( *)# (?=[a-z]\w+:| {2}- )/gm, "$1"));
  expect(turnedOn).toMatchObject({
    timezone: "Europe/Oslo",
    activeHours: { start: 480, end: 1320 },
    commands: [{ name: "disk", timeout: 30_000 }],
    telegram: { topic: 12 },
    model: { command: "claude", dailyCalls: 12 },
  });
});

test("the shipped JSON Schema is current (npm run schema)", () => {
  expect(JSON.parse(shipped("config.schema.json"))).toEqual(configJsonSchema());
});

test.each([
  ["empty sections", "ci:\npulls:\ntelegram:\n  report:\ncommands:\nmodel:", defaultConfig()],
  [
    "other letter case",
    "every: 1H\ntimezone: europe/oslo\ntelegram: {report: News}",
    { every: HOUR, timezone: "Europe/Oslo", telegram: { report: "news" } },
  ],
  [
    "yes and off",
    "pulls: {drafts: Off}\ntelegram: {listen: yes}",
    { pulls: { drafts: false }, telegram: { listen: true } },
  ],
  ["stray spaces", 'every:   " 15 min "  \ntelegram: {topic: " 12"}', { every: 15 * MINUTE, telegram: { topic: 12 } }],
  ["no-break spaces", "telegram:\n\u00a0\u00a0report:\u00a0news", { telegram: { report: "news" } }],
  ["a branch by its full name", "ci: {branches: [refs/heads/stable]}", { ci: { branches: ["stable"] } }],
  ["one value for a list", "blockers:\n  labels: needs human", { blockers: { labels: ["needs human"] } }],
  ["a list with an empty item", "blockers:\n  labels:\n    - stuck\n    -", { blockers: { labels: ["stuck"] } }],
  [
    "a branch that looks like a number",
    "ci: {branches: [1.10, 2024, 007]}",
    { ci: { branches: ["1.10", "2024", "007"] } },
  ],
  ["a model by its name alone", "model: {command: Claude}", { model: { command: "claude", name: "haiku" } }],
])("%s", (_, text, expected) => {
  expect(parse(`repos: []\n${text}\n`)).toMatchObject(expected);
});

test.each([
  ["evry: 30m", 'line 2: unknown key "evry". Did you mean every?'],
  ["ci:\n  recent: 1h\n  ignorebranches: []", 'line 4: unknown key "ignorebranches". Did you mean ignoreBranches?'],
  ["telegram:\nlisten: true", 'line 3: unknown key "listen". Did you mean listen, indented under telegram?'],
  ["ci:\n  every: 1h", 'line 3: unknown key "every". Did you mean every, without indentation?'],
  ["commands:\n  - name: a\n    rn: b", 'line 4: unknown key "rn". Did you mean run?'],
  ["commands:\n  - name: a", "line 3: commands.run is missing"],
  ["every: 30", 'line 2: every is "30", which is not a duration. Write one like 90s, 30m, 4h or 7d.'],
  ["every: abc 5m", "which is not a duration"],
  ["every: 45m", "line 2: every must divide an hour or a day"],
  ["timezone: Oslo", 'line 2: timezone is "Oslo", which is not a time zone. Write one like Europe/Oslo'],
  ["activeHours: 9-5", 'which is not an hour range. Write one like "08:00-22:00"'],
  ["telegram: {report: never}", "line 2: telegram.report must be one of always, edit, news."],
  ["telegram: {listen: maybe}", "telegram.listen must be true or false"],
  ["model: {command: ollama run llama3.2}", "must be claude, or a list such as"],
  ["ci:\n\trecent: 1h", "line 3: Tabs are not allowed as indentation"],
  ["commands:\n  - name: log\n    run: ! grep -q ERROR app.log", "line 4: YAML would drop the ! here. Put quotes"],
  ["commands:\n  - name: log\n    run: [ -f ok ]", "line 4: commands.run must be text: put quotes around it"],
  ["channel: teams", "must be one of telegram, ntfy, slack, discord"],
  ["pulse: 5s", "must be at least 10s"],
  ["slack: {webhook: x}", "belong in secrets.env"],
  ["ci: {branches: [caf\ufffd]}", "Save it again as UTF-8"],
  ["pulls: {authors: [agent reviewer]}", "pulls.authors must be logins with commas between"],
  ["pulls: {ignoreAuthors: [dependabot[bot]]}", "A value with brackets needs quotes"],
  ["telegram: {token: abc}", "belong in secrets.env"],
  ["ci.recent: 1h", "Did you mean recent, indented under ci?"],
  ["---\nevery: 1h", "line 2: a second document starts here"],
  ["```", "line 2: this is a Markdown code fence"],
  ["repos: []", "line 2: Map keys must be unique"],
  ["ci:\n  branches:\n    - !main", "line 4: Unresolved tag: !main. Put quotes around"],
  ["ci:\n  branches:\n    - *-stable", "line 4: *-stable reads as a YAML alias. Put quotes around"],
  ["ci: {branches: “main”}", "line 2: ci.branches has curly quotes"],
  ["blockers:\n  labels: blocked, stuck", "line 3: blockers.labels has a comma. Write a list like [blocked, stuck]"],
  [`ci: {branches: [&a x, ${"*a, ".repeat(101)}]}`, "more than the limit of 100 aliases"],
])("refuses %j", (text, message) => {
  expect(refusal(`repos: []\n${text}\n`)).toMatch(/^config\.yaml, line/);
  expect(refusal(`repos: []\n${text}\n`)).toContain(message);
});

test.each([
  ["", "repos is missing or empty"],
  ["repos:\n", "repos is missing or empty"],
  ["repos:\n  -\n", "repos is missing or empty"],
  ["- acme/app", "the file must hold keys and values"],
  ["repos:\n  - acme/app\n  - acme", 'line 3: repos is "acme", which is not a repository. Write owner/name'],
  [`repos: [${Array.from({ length: 2001 }, (_, index) => `a/r${index}`)}]`, "more than the limit of 2000"],
])("refuses a wrong list of repositories %#", (text, message) => {
  expect(refusal(text)).toContain(message);
});

test("refuses aliases that multiply", () => {
  const levels = [..."bcdefghij"].map((name, index) => `${name}: &${name} [${`*${"abcdefghij"[index]},`.repeat(9)}]`);
  expect(refusal(["a: &a [x]", ...levels].join("\n"))).toContain("limit of 100");
});

describe("a repository as it is pasted", () => {
  test.each([
    " acme/app ",
    "acme/app/",
    "acme/app.git",
    "github.com/acme/app",
    "www.github.com/acme/app",
    "https://github.com/acme/app",
    "https://github.com/acme/app.git",
    "https://github.com/acme/app/pull/12#discussion",
    "https://github.com/acme/app?tab=readme-ov-file",
    "https://ghe.example.com:8443/acme/app/",
    "git@github.com:acme/app.git",
    "ssh://git@github.com/acme/app.git",
  ])("%s", (text) => expect(parseRepoPattern(text)).toBe("acme/app"));

  test.each([
    ["acme/acme.github.io", "acme/acme.github.io"],
    ["acme/ios-*", "acme/ios-*"],
    ["https://github.com/acme/*", "acme/*"],
    ["! acme/old", "!acme/old"],
    ["!*/old-*", "!*/old-*"],
    ["*/app", null],
    ["https://gitlab.com/acme/app", null],
    ["acme/..", null],
    ["acme/app/extra", null],
    ['acme/app") { id }', null],
  ])("%s", (text, expected) => expect(parseRepoPattern(text)).toBe(expected));
});

test.each([
  ["08:00-22:00", { start: 480, end: 1320 }],
  ["8 – 22", { start: 480, end: 1320 }],
  ["22:30 to 06:00", { start: 1350, end: 360 }],
  ["08:00-24:00", { start: 480, end: 1440 }],
  ["08:00-08:00", null],
  ["08:00-25:00", null],
  ["8am-10pm", null],
  ["9:00-5:00", null],
  ["09:00-05:00", { start: 540, end: 300 }],
])("hours %s", (text, expected) => expect(parseHours(text)).toEqual(expected));
