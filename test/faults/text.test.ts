import { expect, test } from "vitest";
import { autoLinks, links, sandbox } from "../support/index.ts";
import { beat } from "./scene.ts";

// Each begins with a word that must arrive, and is short enough not to be shortened.
const TEXTS = [
  ["markup", "mark *b* _i_ `c` <b>&lt;", "mark *b* _i_ `c` <b>&lt;"],
  ["links and commands", "[a](evil.com) @all /stop", "[a](evil.com) @all /stop"],
  ["terminal escapes", "esc\x1b[2J\x1b]0;x\x07\x9b1m", "esc"],
  ["line breaks", "one\nHeartbeat: ok\r\u2028two", "one Heartbeat: ok two"],
  ["direction marks", "abc\u202edef\u2066\u200f שלום", "abcdef שלום"],
  ["emoji", "👩‍👩‍👧 🇳🇴 e\u0301", "👩‍👩‍👧 🇳🇴 e\u0301"],
  ["shell words", "$(touch hit) %s '\"; \\", "$(touch hit) %s '\"; \\"],
];

const ACTS_ON_A_SCREEN = /(?![\n\t])[\p{Control}\p{Bidi_Control}\u2028\u2029]/u;

/** Puts the text in six places, each of which is a finding. */
async function sceneWith(text) {
  const box = await sandbox({ config: { repos: ["acme/app"], commands: [{ name: "probe", run: "probe" }] } });
  const app = box.github.repo("acme/app");
  app.run("failure", { workflow: text, job: text, step: text });
  app.run("failure", { branch: text });
  app.pull({ title: text }).thread();
  app.issue({ title: text, labels: ["blocked"] });
  box.program("probe", `cat "${box.write(`${box.root}/output`, text)}"; exit 1`);
  expect(await box.run(["workspace", "block", text, "--as", "app-1"])).toMatchObject({ code: 0 });
  return box;
}

test.each(TEXTS)("%s stay text in Telegram, the terminal and the log", async (_name, text, shown) => {
  const box = await sceneWith(text);
  const { json, stdout, sent } = await beat(box);
  expect(json).toMatchObject({ delivery: "sent", unchecked: [] });
  expect(json.findings).toHaveLength(6);

  const [message] = sent;
  expect(message.text.split("\n").filter((line) => line.includes(shown)).length).toBeGreaterThanOrEqual(5);
  expect(autoLinks(message)).toEqual([]);
  for (const { url } of links(message)) expect(url).toMatch(/^https:\/\/github\.com\/acme\/app\//);

  const outputs = [message.text, stdout, box.read("heartbeat.log")];
  for (const command of ["status", "workspace log", "agent context"]) {
    const result = await box.run(command.split(" "));
    expect(result.stdout, command).toContain(shown.split(" ")[0]);
    outputs.push(result.stdout);
  }
  for (const output of outputs) {
    expect(output).not.toMatch(ACTS_ON_A_SCREEN);
    expect(output).not.toMatch(/^Heartbeat: ok/m);
  }
  expect(box.exists("hit") || box.exists(`${box.userHome}/hit`)).toBe(false);
});

test("very long titles of half and whole emoji still make a message with links", async () => {
  const box = await sandbox({ config: { repos: ["acme/app"] } });
  const app = box.github.repo("acme/app");
  for (let index = 0; index < 80; index++) {
    app.issue({ title: `${"x".repeat(index)}\ud83d ${"🔴 a.md ".repeat(600)}`, labels: ["blocked"] });
  }
  const { json, sent } = await beat(box);
  expect(json.findings).toHaveLength(80);
  expect(box.telegram.requests.map(({ status }) => status)).toEqual([200]);
  expect(links(sent[0]).length).toBeGreaterThan(10);
  expect(autoLinks(sent[0])).toEqual([]);
});
