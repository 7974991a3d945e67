import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { withoutSecrets } from "../../src/agents/asks.ts";
import { replyEffect } from "../../src/agents/marks.ts";
import { inspectIn } from "../checks/watch.ts";
import { DAY, HOUR, MINUTE, sandbox } from "../support/index.ts";
import { connectedTo, QUESTION } from "./stand-in.ts";

const BASH = { tool_name: "Bash", tool_input: { command: "npm publish" } };
const SCRIPT = { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" };
const KEY = `sk-${"a".repeat(30)}`;
const QUIET = { findings: [], unchecked: [] };

test("before connect, no agent program is started", async () => {
  const box = await sandbox({ config: { repos: [] } });
  box.program("claude", `touch ${box.path("started")}`);
  expect(await inspectIn(box)).toMatchObject(QUIET);
  expect(box.exists("started")).toBe(false);
});

describe("Claude Code", () => {
  test("three hours at a permission prompt are one blocker, and one minute is none", async () => {
    const { box, agent, beat } = await connectedTo("claude");
    const claude = agent();
    await claude.hook("PermissionRequest", BASH);
    claude.is("waiting", "permission prompt");
    expect(await beat(MINUTE)).toMatchObject(QUIET);
    const { findings, marks } = await beat(3 * HOUR);
    expect(findings).toMatchObject([
      { check: "blockers", detail: "Claude Code waits for permission to use Bash", why: "npm publish" },
    ]);
    expect(replyEffect(findings[0])).toContain("never approves");

    rmSync(box.path("state"), { recursive: true });
    expect((await beat()).marks).toEqual(marks);
    claude.is("busy");
    expect(await beat()).toMatchObject({ ...QUIET, ended: ["resolved"] });

    // A prompt that no hook tells of is not the old one.
    claude.is("waiting", "permission prompt");
    expect(await beat(MINUTE)).toMatchObject(QUIET);
    expect((await beat(2 * MINUTE)).details).toEqual(["Claude Code waits at a prompt"]);
  });

  test("an agent from before connect is seen, but not a model call or an open menu", async () => {
    const { box, clone, lists, beat } = await connectedTo("claude");
    lists([
      { sessionId: "old", cwd: clone, status: "waiting", waitingFor: "input needed" },
      { sessionId: "menu", cwd: clone, status: "waiting", waitingFor: "dialog open" },
      { sessionId: "model", cwd: box.home, status: "waiting", waitingFor: "permission prompt" },
    ]);
    await beat();
    expect((await beat(HOUR)).findings).toMatchObject([{ key: "agent:old", target: { workspace: { name: "app" } } }]);
  });

  test("agents in an app on the SDK wait at prompts too, and no hook holds them up", async () => {
    const { clone, agent, lists, beat } = await connectedTo("claude");
    const app = { CLAUDE_CODE_ENTRYPOINT: "sdk-ts" };
    await agent("one", app).hook("PermissionRequest", BASH);
    await agent("two", app).hook("PermissionRequest", QUESTION);
    const one = { sessionId: "one", cwd: clone, status: "waiting", waitingFor: "permission prompt" };
    const two = { ...one, sessionId: "two", waitingFor: "input needed" };
    lists([one, two]);
    const { details, findings } = await beat(HOUR);
    expect(details).toEqual([expect.stringContaining("to use Bash"), expect.stringContaining("Which database?")]);
    expect(replyEffect(findings[1])).toContain("cannot answer");
    lists([one, { ...two, status: "busy" }]);
    expect(await beat(MINUTE)).toMatchObject({ findings: [{ key: "agent:one" }], ended: ["resolved"] });
  });

  test("an idle window does not hide one that waits in the same session", async () => {
    const { clone, agent, lists, beat } = await connectedTo("claude");
    await agent().hook("PermissionRequest", BASH);
    const windows = (sessionId) =>
      ["idle", "waiting", "idle"].map((status) => ({ sessionId, cwd: clone, status, waitingFor: "permission prompt" }));
    lists([...windows("first"), ...windows("old")]);
    await beat();
    expect((await beat(HOUR)).findings).toMatchObject([{ key: "agent:first" }, { key: "agent:old" }]);
  });

  test("a key in an error is neither stored nor told", async () => {
    const { box, agent, beat } = await connectedTo("claude");
    await agent().hook("StopFailure", { last_assistant_message: `Refused ${KEY}` });
    expect((await beat()).details).toEqual(["Claude Code stopped on an API error: Refused [secret]"]);
    expect(box.read("connected/sessions/first.json")).not.toContain(KEY);
  });

  test("a listing that fails or is unknown is unchecked, and ends no blocker", async () => {
    const { box, clone, agent, lists, beat } = await connectedTo("claude");
    const claude = agent();
    await claude.hook("PermissionRequest", BASH);
    claude.is("waiting", "permission prompt");
    await beat(HOUR);
    const breakdowns = [
      () => lists("Usage: claude agents"),
      () => lists({ agents: [] }),
      () => lists([{ id: "first", cwd: clone }]),
      () => lists([]),
      () => claude.is("paused"),
      () => box.program("claude", "exit 1"),
      () => rmSync(`${box.bin}/claude`),
    ];
    for (const breakDown of breakdowns) {
      breakDown();
      expect(await beat(MINUTE)).toMatchObject({ unchecked: [{ key: "agents-claude" }], ended: [] });
    }
  });

  test("a pulse starts the program only while an agent runs", async () => {
    const { box, agent, calls } = await connectedTo("claude");
    await box.check();
    await box.check(["--pulse"]);
    expect(calls()).toHaveLength(1);
    await agent().hook("SessionStart");
    await box.check(["--pulse"]);
    expect(calls()).toHaveLength(2);
  });

  test.each([
    ["its workspace was unblocked", ({ box, clone }) => box.run(["workspace", "unblock"], { cwd: clone })],
    ["a day has passed", ({ box }) => box.clock.advance(DAY)],
    ["an agent has started there again", ({ agent }) => agent("second").hook("SessionStart")],
  ])("a death frees its claims, and is dropped when %s", async (reason, act) => {
    const scene = await connectedTo("claude");
    const { box, clone, agent, beat } = scene;
    const claude = agent();
    await box.run(["workspace", "claim", "the docs"], { cwd: clone });
    await claude.hook("UserPromptSubmit");
    await claude.dies();
    expect((await beat(MINUTE)).findings).toMatchObject([{ kind: "death", detail: "Claude Code died in mid-turn" }]);
    expect((await box.run(["workspace", "claim", "the docs", "--as", "other"])).code).toBe(0);
    expect((await beat(HOUR)).findings).toHaveLength(1);
    await act(scene);
    expect(await beat(MINUTE)).toMatchObject({ ...QUIET, ended: [reason] });
    expect(await beat(MINUTE)).toMatchObject(QUIET);
  });

  const interruption = (at) => ({
    type: "user",
    timestamp: new Date(at).toISOString(),
    message: { content: [{ type: "text", text: "[Request interrupted by user]" }] },
  });

  test.each([
    ["its turn ended", false, (claude) => claude.hook("Stop")],
    ["the person quit", false, (claude) => claude.hook("SessionEnd", { reason: "prompt_input_exit" })],
    ["a beat saw it idle", false, (claude, beat) => [claude.is("idle"), beat(MINUTE)][1]],
    ["Esc", false, (claude) => claude.writes(interruption(Date.now()))],
    ["an Esc of an earlier turn", true, (claude) => claude.writes(interruption(Date.now() - MINUTE))],
    ["a signal", true, (claude) => claude.hook("SessionEnd", { reason: "other" })],
    ["a compaction", true, (claude) => claude.hook("SessionStart", { source: "compact" })],
  ])("gone after %s: dead is %s", async (_, isDead, act) => {
    const { agent, beat } = await connectedTo("claude");
    const claude = agent();
    await claude.hook("UserPromptSubmit");
    await act(claude, beat);
    await claude.dies();
    expect(await beat(MINUTE)).toMatchObject({ findings: isDead ? [{ kind: "death" }] : [], unchecked: [] });
  });

  test("an API error is a blocker at once, and closing the agent is no fix", async () => {
    const { agent, beat } = await connectedTo("claude");
    const claude = agent();
    await claude.hook("StopFailure", { error: "billing_error", last_assistant_message: "Credit is too low" });
    claude.is("idle");
    const { details, findings } = await beat();
    expect(details).toEqual(["Claude Code stopped on a billing error: Credit is too low"]);
    expect(replyEffect(findings[0])).toBeNull();
    await claude.dies();
    expect(await beat()).toMatchObject({ ...QUIET, ended: ["its agent was closed"] });
  });

  test("a script that keeps running into a limit is one finding, until a run gets through", async () => {
    const { agent, beat } = await connectedTo("claude");
    const seen = new Set();
    for (const id of ["one", "two"]) {
      const run = agent(id, SCRIPT);
      await run.hook("SessionStart");
      expect((await beat()).ended).toEqual([]);
      run.writes({ type: "assistant", isApiErrorMessage: true, error: "rate_limit" });
      await run.hook("SessionEnd", { reason: "other" });
      for (const { key, marks } of (await beat()).findings) seen.add(key + marks);
    }
    expect(seen.size).toBe(1);
    await agent("three", SCRIPT).hook("Stop");
    expect(await beat()).toMatchObject({ ...QUIET, ended: ["an agent has started there again"] });
  });
});

describe("Codex", () => {
  const step = (type, payload) => ({ timestamp: new Date().toISOString(), type, payload });

  test("its transcript tells of an approval, a question and an error", async () => {
    const { agent, beat } = await connectedTo("codex", { agents: { waitingAfter: "0s" } });
    const codex = agent();
    const call = (call_id, more = {}) => step("response_item", { type: "function_call", call_id, ...more });
    const output = (call_id) => step("response_item", { type: "function_call_output", call_id });
    codex.writes(step("event_msg", { type: "task_started" }), call("a"), call("b"));
    await codex.hook("PermissionRequest", BASH);
    codex.writes(output("a"));
    expect((await beat()).details).toEqual(["Codex waits for permission to use Bash"]);
    codex.writes(output("b"), call("c"));
    expect(await beat()).toMatchObject({ ...QUIET, ended: ["resolved"] });

    codex.writes(call("d", { name: "request_user_input", arguments: '{"questions":[{"question":"Ship it?"}]}' }));
    const { details, findings } = await beat();
    expect(details).toEqual(["Codex asks: Ship it?"]);
    expect(replyEffect(findings[0])).toContain("cannot answer");

    codex.writes(step("event_msg", { type: "task_complete", error: { message: `status 500 for ${KEY}` } }));
    expect((await beat()).details).toEqual(["Codex stopped on an API error: status 500 for [secret]"]);
  });

  test("a transcript of an unknown format is unchecked", async () => {
    const { agent, beat } = await connectedTo("codex");
    const codex = agent();
    await codex.hook("UserPromptSubmit");
    codex.writes({ kind: "step" });
    expect((await beat(MINUTE)).unchecked).toMatchObject([{ key: "agents-codex" }]);
  });
});

test.each([
  ["API_KEY=abc123 npm test", "API_KEY=[secret] npm test"],
  ['PGPASSWORD="two words" psql', "PGPASSWORD=[secret] psql"],
  ["curl -H 'Authorization: Bearer abcdefgh123' x", "curl -H 'Authorization: Bearer [secret]' x"],
  ["curl -u me:hunter2 x", "curl -u me:[secret] x"],
  ["psql postgres://me:hunter2@db/app", "psql postgres://me:[secret]@db/app"],
  ["deploy --api-token abc123 now", "deploy --api-token [secret] now"],
  [`echo sk-ant-${"a".repeat(30)}`, "echo [secret]"],
  ["mysql -u root -phunter2 app", "mysql -u root -p[secret] app"],
  ["echo '-----BEGIN RSA PRIVATE KEY-----\nMIIabc\n-----END RSA PRIVATE KEY-----'", "echo '[secret]'"],
  ["git push origin fix-token-refresh", "git push origin fix-token-refresh"],
])("the command %s is kept as %s", (why, kept) => {
  expect(withoutSecrets(why, (text) => text)).toBe(kept);
});
