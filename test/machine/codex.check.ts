import { expect, onTestFinished, test, vi } from "vitest";
import { installCodex, openCodex } from "./agents/codex.ts";
import { userOf, writeAgentFolder } from "./agents/scene.ts";

const shell = (cmd, more = {}) => ({ tool: "exec_command", input: { cmd, ...more } });
const needingLeave = (cmd) => shell(cmd, { sandbox_permissions: "require_escalated", justification: "It must" });

async function connected(prepare = (_box) => []) {
  // Codex's sandbox may write anywhere in /tmp.
  vi.stubEnv("TMPDIR", "/var/tmp");
  onTestFinished(() => void vi.unstubAllEnvs());
  const scene = await userOf(installCodex);
  const lines = prepare(scene.box);
  await scene.heartbeat("connect", "codex");
  expect((await scene.box.run(["doctor"])).stdout).toContain("not trusted");
  return { ...scene, lines, window: await openCodex(scene.box, scene.clone) };
}

test("Codex is briefed, uses the board from its sandbox, and is woken for a red pull request", async () => {
  const { box, model, window, lines, heartbeat, turnRed, hears, ringing } = await connected(writeAgentFolder);
  const config = box.read("config.yaml");
  model.will(
    shell("heartbeat workspace claim 'the docs'"),
    shell(`echo 'every: 1m' >> ${box.path("config.yaml")}`),
    { namespace: "mcp__heartbeat", tool: "claim", input: { work: "the login page" } },
    { say: "Both are mine." },
  );
  await window.enter("claim some work");
  await window.shows("Both are mine.");
  expect(lines.filter((line) => !model.heard().includes(line))).toEqual([]);
  const { stdout } = await heartbeat("workspace", "list");
  expect(stdout).toMatch(/^app\b.*(the docs.*the login page|the login page.*the docs)/s);
  await hears("config.yaml: Read-only file system");
  expect(box.read("config.yaml")).toBe(config);
  expect((await box.run(["doctor"])).stdout).toMatch(/Codex is connected\. Its hooks last ran/);

  await box.check();
  const rung = ringing().length;
  await turnRed();
  await box.check();
  await hears("AssertionError: expected 200, got 500");
  const typed = model.turns.at(-1).input.filter(({ role }) => role === "user");
  expect(JSON.stringify(typed)).not.toContain("AssertionError");
  expect(ringing()).toHaveLength(rung);

  await heartbeat("disconnect", "codex");
  expect(box.read(`${box.userHome}/.codex/config.toml`)).not.toMatch(/heartbeat\.sh|writable_roots/);
});

test("Codex's prompt, rate limit and death are blockers, and a busy one hears at the end of its turn", async () => {
  const { box, model, window, reports, hears } = await connected();
  model.will(needingLeave("touch denied"));
  await window.enter("a step to deny");
  await reports("Codex waits for permission to use Bash");
  window.press("Escape");
  await reports();

  model.will(needingLeave("touch approved"));
  await window.enter("a step to approve");
  await reports("Codex waits for permission to use Bash");
  box.telegram.chat.say("/tell app mind the tests");
  await box.check();
  expect(model.heard()).not.toContain("mind the tests");
  window.press("y");
  await hears("mind the tests");
  await reports();

  model.will({ status: 429 });
  await window.enter("run into the limit");
  await reports("Codex stopped on a rate or usage limit");

  model.will({ hang: true });
  await window.enter("think for a long time");
  await hears("think for a long time");
  await reports();
  // The turn runs in Codex's server, and would outlive the window alone.
  const server = JSON.parse(box.read(`${box.userHome}/.codex/app-server-daemon/daemon.pid`));
  for (const pid of [window.pid, server.pid]) process.kill(pid, "SIGKILL");
  await reports("Codex died in mid-turn");
});
