import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test, vi } from "vitest";
import { connectedWorkspaces } from "../../src/agents/sessions.ts";
import { wakeAgents } from "../../src/agents/wake.ts";
import { createContext } from "../../src/app/context.ts";
import { findHome } from "../../src/config/home.ts";
import { loadConfig } from "../../src/config/load.ts";
import { hasWaking } from "../../src/workspace/inbox.ts";
import { tellWorkspace } from "../../src/workspace/tell.ts";
import { MINUTE, PROJECT } from "../support/index.ts";
import { connectedTo, QUESTION } from "./stand-in.ts";

const SILENT = { code: 0, stdout: "", stderr: "" };
const eventually = (attempt) => vi.waitFor(attempt, { timeout: 30_000 });
const tell = (box, id, text, about = undefined) =>
  tellWorkspace(findHome(box.env), { id, text, about, key: randomUUID() }, box.clock.now());
const isWaiting = (box, { child }) =>
  eventually(() => expect(box.read("connected/sessions/first.waiter")).toBe(String(child.pid)));

test("bad input, a broken config and an unwritable home all end in silence", async () => {
  const { box, clone, agent } = await connectedTo("claude");
  const valid = { session_id: "first", cwd: clone, hook_event_name: "Stop" };
  const odd = [
    null,
    { ...valid, session_id: "../../escaped" },
    { ...valid, cwd: "/gone" },
    { ...valid, hook_event_name: 7 },
  ];
  for (const input of ["", "{", ...odd.map((value) => JSON.stringify(value))]) {
    expect(await box.run(["hook", "claude", "note"], { input })).toMatchObject(SILENT);
  }
  expect(await box.run(["hook", "newcomer", "--help"])).toMatchObject(SILENT);
  for (const role of ["note", "wait"]) {
    expect(await box.run(["hook", "claude", role], { input: JSON.stringify(valid), disk: "EROFS" })).toMatchObject(
      SILENT,
    );
  }
  expect(await agent("model", { HEARTBEAT_MODEL_CALL: "1" }).hook("SessionStart")).toMatchObject(SILENT);
  expect(box.files().filter((file) => /escaped|sessions/.test(file))).toEqual([]);

  box.writeConfig("repos: [");
  const briefed = await agent().hook("SessionStart", {}, "brief 1 8");
  expect(briefed).toMatchObject({ code: 0, stdout: expect.stringContaining("Could not be read") });
});

test("a hook imports no large library before it needs one", async () => {
  const options = { absWorkingDir: PROJECT, bundle: true, platform: "node", write: false, metafile: true };
  const { inputs } = (await build({ ...options, entryPoints: ["src/hooks/main.ts"] })).metafile;
  const loaded = new Set(["src/hooks/main.ts", "src/agents/claude/dialect.ts", "src/agents/codex/dialect.ts"]);
  for (const file of loaded) {
    for (const { path, kind } of inputs[file]?.imports ?? []) if (kind === "import-statement") loaded.add(path);
  }
  expect(loaded).toContain("src/workspace/inbox.ts");
  expect([...loaded].filter((file) => /node_modules\/(zod|yaml|commander)\//.test(file))).toEqual([]);
});

test("only the newest hook waits: it wakes the idle agent, and the next ends with the agent", async () => {
  const { box, clone, agent } = await connectedTo("claude");
  const claude = agent();
  await claude.hook("Stop");
  const older = claude.hook("Stop", {}, "wait");
  await isWaiting(box, older);
  const newer = claude.hook("Stop", {}, "wait");
  expect(await older).toMatchObject(SILENT);
  tell(box, clone, "use the staging key");
  expect(await newer).toMatchObject({ code: 2, stderr: expect.stringContaining("use the staging key") });

  const last = claude.hook("Stop", {}, "wait");
  await isWaiting(box, last);
  await claude.dies();
  tell(box, clone, "for the next agent");
  expect(await last).toMatchObject(SILENT);
  expect(hasWaking(findHome(box.env), clone)).toBe(true);
});

test.each([
  ["is busy", {}, "UserPromptSubmit"],
  ["may not be woken", { agents: { wake: false } }, "Stop"],
])("an agent that %s hears at the end of its turn, once", async (_, config, event) => {
  const { box, clone, agent } = await connectedTo("claude", config);
  const claude = agent();
  await claude.hook(event);
  claude.is("busy");
  tell(box, clone, "mind the tests");
  const waiter = claude.hook(event, {}, "wait");
  await isWaiting(box, waiter);
  // That nothing happens can only be waited out.
  await new Promise((resolve) => setTimeout(resolve, 1200));
  expect(await agent("errand", { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" }).hook("Stop")).toMatchObject(SILENT);
  expect((await claude.hook("Stop")).json.hookSpecificOutput.additionalContext).toContain("mind the tests");
  expect(await claude.hook("Stop")).toMatchObject(SILENT);
  await claude.dies();
  expect(await waiter).toMatchObject(SILENT);
});

test("a script's output is replaced only for what came during its run", async () => {
  const { box, clone, agent } = await connectedTo("claude");
  const script = agent("errand", { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" });
  tell(box, clone, "from yesterday");
  await script.hook("SessionStart");
  await script.hook("UserPromptSubmit");
  expect(await script.hook("Stop")).toMatchObject(SILENT);
  expect(hasWaking(findHome(box.env), clone)).toBe(true);
  tell(box, clone, "just now");
  expect((await script.hook("Stop")).stdout).toContain("just now");
});

test("a reply answers the question that it is about, and only while that is shown", async () => {
  const { box, clone, agent, beat, calls } = await connectedTo("claude");
  const claude = agent();
  const asking = claude.hook("PermissionRequest", QUESTION);
  await isWaiting(box, asking);
  claude.is("waiting", "input needed");
  const { details, marks } = await beat(3 * MINUTE);
  expect(details).toEqual(["Claude Code asks: Which database? (SQLite / Postgres)"]);
  tell(box, clone, "meant for an earlier one", "question:1");
  tell(box, clone, "Postgres", marks[0]);
  expect((await asking).json.hookSpecificOutput.decision).toEqual({
    behavior: "allow",
    updatedInput: { ...QUESTION.tool_input, answers: { "Which database?": "Postgres" } },
  });
  expect((await claude.hook("Stop")).stdout).toContain("meant for an earlier one");

  const dismissed = claude.hook("PermissionRequest", QUESTION);
  await isWaiting(box, dismissed);
  claude.is("idle");
  const asked = calls().length;
  tell(box, clone, "too late");
  await eventually(() => expect(calls().length).toBeGreaterThan(asked));
  expect((await claude.hook("Stop")).stdout).toContain("too late");
  expect(await dismissed).toMatchObject(SILENT);
});

test("an idle agent in the same clone does not take the answer to a question", async () => {
  const { box, clone, agent } = await connectedTo("claude");
  const [asker, idle] = [agent(), agent("idle")];
  await idle.hook("Stop");
  const waiter = idle.hook("Stop", {}, "wait");
  const asking = asker.hook("PermissionRequest", QUESTION);
  await isWaiting(box, asking);
  asker.is("waiting", "input needed");
  tell(box, clone, "Postgres");
  expect((await asking).stdout).toContain('"Which database?":"Postgres"');
  await idle.dies();
  expect(await waiter).toMatchObject(SILENT);
});

test("a permission prompt gets no answer, whatever is in the inbox", async () => {
  const { box, clone, agent } = await connectedTo("claude");
  tell(box, clone, "yes");
  const input = { ...QUESTION, tool_name: "Bash" };
  expect(await agent().hook("PermissionRequest", input)).toMatchObject(SILENT);
});

test("Claude Code may go by a name, and Codex, whose environment is another window's, may not", async () => {
  for (const program of ["claude", "codex"]) {
    const { box, clone, agent } = await connectedTo(program);
    await agent("first", { HEARTBEAT_WORKSPACE: "reviewer" }).hook("SessionStart");
    expect(connectedWorkspaces(findHome(box.env))).toEqual([{ id: program === "claude" ? "reviewer" : clone, clone }]);
  }
});

test("an idle Codex is sent a fixed pointer, and its hook adds the messages", async () => {
  const { box, clone, agent, calls } = await connectedTo("codex");
  const context = createContext(box.env);
  const log = vi.fn();
  const wake = (may = true) =>
    wakeAgents({ ...context, log, config: { ...loadConfig(context.home), agents: { wake: may } } }, [clone]);
  const codex = agent();
  await codex.hook("Stop");
  tell(box, clone, "mind the tests");
  await wake(false);
  await wake();
  expect(calls()).toEqual([expect.stringMatching(/^queue --thread first --message heartbeat has new messages/)]);

  const prompt = calls()[0].split("--message ")[1];
  expect((await codex.hook("UserPromptSubmit", { prompt })).stdout).toContain("mind the tests");
  await wake();
  expect(calls()).toHaveLength(1);

  await codex.hook("Stop");
  rmSync(join(box.bin, "codex"));
  await wake();
  expect(log).toHaveBeenCalledWith(expect.stringContaining("Codex was not woken"));
});

test("the last part of a briefing says if more was left, and --shared leaves out the private files", async () => {
  const { box, agent } = await connectedTo("claude");
  box.write("agent/USER.md", "Lives in Lisbon.\n");
  box.write("agent/SOUL.md", "Be careful.\n".repeat(2000));
  const claude = agent();
  expect((await claude.hook("SessionStart", {}, "brief 2 2")).stdout).toContain("heartbeat agent context --full");
  expect((await claude.hook("SessionStart", {}, "brief")).stdout).toContain("Lisbon");
  await box.run(["connect", "claude", "--shared"]);
  // Nor does a repeat without the flag give them away.
  expect((await box.run(["connect", "claude"])).stdout).toContain("neither your private files");
  const { stdout } = await claude.hook("SessionStart", {}, "brief");
  expect([stdout.includes("Be careful."), stdout.includes("Lisbon")]).toEqual([true, false]);
});
