import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installClaude, openClaude } from "./agents/claude.ts";
import { runningHooks, userOf, writeAgentFolder } from "./agents/scene.ts";
import { eventually } from "./agents/tmux.ts";

const bash = (command) => ({ tool: "Bash", input: { command } });
const options = ["SQLite", "Postgres"].map((label) => ({ label, description: label }));
const QUESTION = {
  tool: "AskUserQuestion",
  input: { questions: [{ question: "Which database?", header: "DB", multiSelect: false, options }] },
};

async function connected() {
  const scene = await userOf(installClaude);
  await scene.heartbeat("connect", "claude");
  return { ...scene, window: await openClaude(scene.box, scene.clone) };
}

const onlyHookIs = (hook) => eventually(() => expect(runningHooks()).toEqual([hook]));

test("a prompt, a question, a rate limit and a kill are blockers, until the agent moves on", async () => {
  const { box, clone, model, window, heartbeat, reports } = await connected();
  await onlyHookIs("claude wait");
  await reports();

  // No hook tells of any of these answers. The approved command runs on, so no turn ends either.
  for (const [key, command] of [
    ["Escape", "touch escaped"],
    ["4", "touch denied"],
    ["1", "touch approved; sleep 600"],
  ]) {
    model.will(bash(command));
    await window.enter(`a step for ${key}`);
    await window.shows("Do you want to proceed?");
    const { findings } = await reports("Claude Code waits for permission to use Bash");
    expect(findings[0].why).toContain(command);
    window.press(key);
    expect((await reports()).resolved).toHaveLength(1);
  }
  await eventually(() => expect(existsSync(join(clone, "approved"))).toBe(true));
  window.press("Escape");
  await window.shows(/(Interrupted[\s\S]*){3}/);

  model.will(QUESTION);
  await window.enter("ask me something");
  await reports("Claude Code asks: Which database? (SQLite / Postgres)");
  await onlyHookIs("claude note");
  window.press("1");
  await reports();
  await onlyHookIs("claude wait");

  model.will({ status: 429 });
  await window.enter("run into the limit");
  await reports("Claude Code stopped on a rate or usage limit");

  await heartbeat("workspace", "claim", "the login page");
  model.will({ hang: true });
  await window.enter("think for a long time");
  await reports();
  process.kill(window.pid, "SIGKILL");
  await reports("Claude Code died in mid-turn");
  expect((await heartbeat("workspace", "list")).stdout).not.toContain("the login page");
  await eventually(() => expect(runningHooks()).toEqual([]));

  await openClaude(box, clone);
  expect((await reports()).dropped).toMatchObject([{ reason: "an agent has started there again" }]);
});

test("a red pull request wakes its idle agent with the failing lines, once, and rings no phone", async () => {
  const { box, model, window, turnRed, hears, ringing } = await connected();
  await window.enter("open a pull request");
  await window.shows("Done.");
  await window.enter("/clear");
  await eventually(() => expect(window.screen()).not.toContain("open a pull request"));
  await box.check();
  const rung = ringing().length;

  model.will({ say: "I will mend it." });
  await turnRed();
  expect((await box.check()).json.findings).toMatchObject([{ check: "ci", workspace: "app" }]);
  await hears("AssertionError: expected 200, got 500");
  await window.shows("I will mend it.");
  await onlyHookIs("claude wait");

  await box.check();
  model.will({ say: "Nothing more." });
  await window.enter("anything else");
  await window.shows("Nothing more.");
  expect(model.turns).toHaveLength(3);
  expect(ringing()).toHaveLength(rung);
});

test("a reply in Telegram answers a question, and wakes an agent that a limit had stopped", async () => {
  const { box, model, window, reports, hears, ringing } = await connected();
  const reply = (text) => box.telegram.chat.say(text, { replyTo: ringing().at(-1) });

  model.will(QUESTION, { status: 429 });
  await window.enter("ask me something");
  await reports("Which database?");
  reply("DuckDB, please");
  await box.check();
  await hears('"Which database?"="DuckDB, please"');

  await reports("a rate or usage limit");
  model.will(bash("touch never"));
  reply("try once more");
  await box.check();
  await hears("try once more");

  await reports("waits for permission");
  reply("yes");
  await box.check();
  expect(box.telegram.messages.map(({ text }) => text).join()).toContain("heartbeat never approves");
  await reports("waits for permission");
});

test("the briefing arrives whole, the board needs no leave, and disconnect restores the settings", async () => {
  const { box, clone, model, heartbeat, hears } = await userOf(installClaude);
  const settings = box.write(join(box.userHome, ".claude/settings.json"), '{"permissions":{"allow":["Bash(ls:*)"]}}');
  const lines = writeAgentFolder(box);
  box.github.repo("acme/app").run("failure", { job: "unit-tests" });
  await box.check();
  await heartbeat("connect", "claude");

  const window = await openClaude(box, clone);
  const claim = { tool: "mcp__plugin_heartbeat_heartbeat__claim", input: { work: "the login page" } };
  model.will(bash("heartbeat workspace claim 'the docs'"), claim, { say: "Both are mine." });
  await window.enter("claim some work");
  await window.shows("Both are mine.");
  expect(lines.filter((line) => !model.heard().includes(line))).toEqual([]);
  await hears("unit-tests");
  expect((await heartbeat("workspace", "list")).stdout).toMatch(/the docs.*the login page|the login page.*the docs/s);
  expect((await box.run(["doctor"])).stdout).toMatch(/Claude Code is connected\. Its hooks last ran/);

  await heartbeat("disconnect");
  expect(box.read(settings)).toBe('{"permissions":{"allow":["Bash(ls:*)"]}}');
  await eventually(() => expect(runningHooks()).toEqual([]));
  model.will({ say: "Still at work." });
  await window.enter("go on without it");
  await window.shows("Still at work.");
  expect(window.screen()).not.toMatch(/hook error/i);
});

test("a script's run is not stuck at a prompt, is not held up, and tells of a limit that ended it", async () => {
  const { box, clone, model, heartbeat, reports } = await userOf(installClaude);
  await heartbeat("connect", "claude");
  const script = () =>
    box.exec("claude", ["-p", "work", "--permission-mode", "manual"], {
      cwd: clone,
      env: { CLAUDE_CODE_MAX_RETRIES: "0" },
    });

  model.will(bash("touch refused"));
  expect(await script()).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect((await box.check()).json).toMatchObject({ status: "clear" });

  model.will({ status: 429 });
  await script();
  await reports("stopped on a rate or usage limit");
  await script();
  expect((await box.check()).json.findings).toMatchObject([{ isNew: false }]);
});
