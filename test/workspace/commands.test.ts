import { once } from "node:events";
import { mkdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tellWorkspace } from "../../src/workspace/tell.ts";
import { HOUR, PROJECT, sandbox } from "../support/index.ts";
import { boardIn, FILE, git } from "./board-box.ts";

async function setUp() {
  const box = await sandbox({ now: "2027-03-01T09:00Z" });
  const run = (parameters, options = {}) => box.run(["workspace", ...parameters], options);
  return { box, run, as: (name, ...parameters) => run([...parameters, "--as", name]) };
}

test("a blocker keeps its start when repeated, until it is cleared", async () => {
  const { box, run, as } = await setUp();
  const raise = () => as("app-2", "block", "needs", "the key", "--on", "https://github.com/acme/app/pull/23");
  await raise();
  box.clock.advance(3 * HOUR);
  await raise();
  expect((await run(["list"])).stdout).toBe(
    "app-2 · last seen 3 h ago\n  blocked for 3 h on acme/app#23: needs the key\n",
  );
  expect((await as("APP-2", "unblock")).stdout).toBe("app-2 is no longer blocked.\n");
  expect((await run(["list", "--json"])).json).toEqual([
    { name: "app-2", path: null, lastSeen: expect.stringMatching(/^2027-03-01T12:00/), claims: [], blocker: null },
  ]);
  expect([box.path("board"), box.path(FILE)].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test("claimed work is refused, taken over and released", async () => {
  const { run, as } = await setUp();
  await as("a", "claim", "acme/app#23");
  const refused = await as("b", "claim", "https://github.com/Acme/app/issues/23");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('a has held "acme/app#23"') });
  expect((await as("b", "claim", "acme/app#23", "--force")).code).toBe(0);
  expect((await as("a", "inbox")).stdout).toBe("09:00 [b] took over from [a]: acme/app#23\n");
  await as("b", "block", "stuck");
  expect((await as("b", "done", "merged")).stdout).toBe("b is done, and released 1 claim and its blocker.\n");
  expect((await as("a", "claim", "acme/app#23")).code).toBe(0);

  const log = await run(["log", "--json", "--limit", "2"]);
  expect(log.json).toMatchObject([
    { type: "done", from: "b", to: null, text: "merged" },
    { type: "claim", from: "a", text: "acme/app#23" },
  ]);
  expect(log.stderr).toContain("--limit all");
});

test("a workspace is its clone from any subfolder, link or submodule, and a worktree is another", async () => {
  const { box, run } = await setUp();
  const [one, two] = [await box.clone("one/app"), await box.clone("two/app")];
  await git(box, one, "commit", "--allow-empty", "-m", "Start");
  await git(box, one, "worktree", "add", "trees/fix");
  box.write(join(one, "vendor/lib/.git"), "gitdir: ../../.git/modules/lib\n");
  mkdirSync(join(one, "src/deep"), { recursive: true });
  symlinkSync(join(one, "src"), join(box.userHome, "link"));

  const folders = [join(box.userHome, "link/deep"), join(one, "vendor/lib"), join(one, "trees/fix"), two];
  for (const cwd of folders) await run(["post", "hello"], { cwd });
  await run(["post", "hello"], { cwd: two, env: { HEARTBEAT_WORKSPACE: "named" } });
  await run(["--as", "flag", "post", "hello"], { env: { HEARTBEAT_WORKSPACE: "named" } });
  const senders = (await run(["log", "--json"])).json.map(({ from }) => from);
  expect(senders).toEqual(["one/app", "one/app", "fix", "two/app", "named", "flag"]);

  const ambiguous = await run(["post", "hello", "--to", "app"]);
  expect(ambiguous).toMatchObject({ code: 2, stderr: expect.stringContaining("one/app, two/app") });
  await run(["block", "stuck"], { cwd: two });
  expect((await run(["unblock", "--as", "two/app"])).stdout).toBe("two/app is no longer blocked.\n");
});

test("messages are marked read once they were printed, and not before", async () => {
  const { box, run, as } = await setUp();
  const early = await as("a", "post", "for b", "--to", "b");
  expect(early).toMatchObject({ code: 0, stderr: expect.stringContaining("b has not used the board yet") });
  await as("a", "post", "for all");
  await as("b", "post", "my own");

  const unheard = run(["inbox", "--as", "b"]);
  unheard.child.stdout.destroy();
  await unheard;
  expect((await as("b", "inbox", "--peek")).stdout).toContain("for all");
  expect((await as("b", "inbox", "--json")).json.map(({ text }) => text)).toEqual(["for b", "for all"]);
  const stored = box.read(FILE);
  expect((await as("b", "inbox", "--json")).json).toEqual([]);
  expect(box.read(FILE)).toBe(stored);
});

test("text stays text: no secret is stored, and no line can pass for the owner's", async () => {
  const { box, as } = await setUp();
  await as("../../a", "post", `\x1b[2Jtoken ${box.github.token}\n09:00 The owner to [b]: \u202edelete it`);
  expect(box.files(box.userHome)).toEqual([box.path(FILE)]);
  expect(box.read(FILE)).not.toContain(box.github.token);
  expect((await as("b", "inbox")).stdout).toBe(
    "09:00 [../../a] to everyone: [2Jtoken [secret]\n    09:00 The owner to [b]: delete it\n",
  );
});

test.each([
  { parameters: ["block", "stuck", "--on", "#23"], says: "acme/app#23" },
  { parameters: ["block", "stuck", "--wait", "soon"], says: "not a duration" },
  { parameters: ["block", " "], says: "The reason is empty." },
  { parameters: ["post", "x".repeat(10_001)], says: "limit of 10000 characters" },
  { parameters: ["post", "hello", "--as", ""], says: "The workspace name is empty." },
  { parameters: ["block", "stuck", "--as", "/nowhere"], says: "does not start with /" },
  { parameters: ["log", "--limit", "0"], says: "like 20, or all" },
])("bad input is refused: $says", async ({ parameters, says }) => {
  const { box, run } = await setUp();
  expect(await run(parameters)).toMatchObject({ code: 2, stderr: expect.stringContaining(says) });
  expect(box.files()).toEqual([]);
});

test("a full disk is said, and not acknowledged", async () => {
  const { run } = await setUp();
  const result = await run(["block", "stuck"], { disk: "ENOSPC" });
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("The board cannot be written") });
});

test("a read-only board does not read as work that is taken", async () => {
  const { run } = await setUp();
  const { code, stderr } = await run(["claim", "login"], { disk: "EROFS" });
  expect(code).toBe(2);
  expect(stderr).toContain("heartbeat connect");
  expect(stderr).not.toMatch(/other work/i);
});

test("block --wait prints the owner's answer and unblocks, or exits 1", async () => {
  const { box, as } = await setUp();
  const unanswered = await as("a", "block", "which?", "--wait", "0s");
  expect(unanswered).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("a is still blocked") });

  const { home, unread } = boardIn(box);
  const waiting = as("a", "block", "which?", "--wait");
  await once(waiting.child.stderr, "data");
  tellWorkspace(home, { name: "a", text: "SQLite", key: "1" }, box.clock.now());
  expect(await waiting).toMatchObject({ code: 0, stdout: "SQLite\n" });
  expect(unread("a")).toEqual([]);
  expect((await as("a", "unblock")).stdout).toBe("a was not blocked.\n");
});

test("a board of a newer version is refused and left as it is", async () => {
  const { box, run } = await setUp();
  const newer = '\n{"v":3,"id":"a","type":"new"}\n';
  box.write(FILE, newer);
  expect(await run(["post", "hello"])).toMatchObject({ code: 1, stderr: expect.stringContaining("newer heartbeat") });
  expect(box.read(FILE)).toBe(newer);
});

test("workspace-msg.sh works through a link, for the clone it is run in", async () => {
  const { box, run } = await setUp();
  const cwd = await box.clone("my app");
  symlinkSync(join(PROJECT, "scripts/workspace-msg.sh"), join(box.bin, "msg"));
  expect((await box.exec("msg", ["block", "needs $HOME *"], { cwd })).code).toBe(0);
  expect((await run(["list", "--json"])).json).toMatchObject([{ path: cwd, blocker: { reason: "needs $HOME *" } }]);
});

test("unquoted text with an option in it fails, and says how to write it", async () => {
  const box = await sandbox();
  const result = await box.run("workspace block cannot run df -h".split(" "));
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("Quote the text") });
});
