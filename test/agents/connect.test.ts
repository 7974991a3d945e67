import { cpSync, lstatSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { editConfig } from "../../src/agents/codex/config.ts";
import { BINARY, PROJECT, sandbox } from "../support/index.ts";

const OWN_HOOK = { hooks: [{ type: "command", command: "say done" }] };

async function user(files = {}) {
  const box = await sandbox({ config: { repos: [] } });
  for (const program of ["claude", "codex"]) box.program(program, "echo '[]'");
  const at = (file) => join(box.userHome, file);
  for (const [file, text] of Object.entries(files)) box.write(at(file), text, 0o644);
  const settings = () =>
    Object.fromEntries(
      [".claude", ".codex"].flatMap((folder) => box.files(at(folder))).map((path) => [path, box.read(path)]),
    );
  return { box, at, settings };
}

test("connect can be repeated, and disconnect gives back every byte, even after state/ is lost", async () => {
  const { box, at, settings } = await user({
    "dotfiles/settings.json": '\ufeff{\r\n\t"permissions": { "allow": ["Bash(ls:*)"] }\r\n}',
    ".codex/config.toml": '# mine\nmodel = "gpt"',
  });
  mkdirSync(at(".claude"));
  symlinkSync(at("dotfiles/settings.json"), at(".claude/settings.json"));
  const before = settings();
  for (const program of ["claude", "codex"]) {
    const untouched = settings();
    expect((await box.run(["connect", program, "--print"])).stdout).toContain(`hook ${program} note`);
    expect(settings()).toEqual(untouched);
    expect(await box.run(["connect", program])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("spends its tokens"),
    });
    const connected = settings();
    expect((await box.run(["connect", program])).stdout).toContain("Nothing changed");
    expect(settings()).toEqual(connected);
  }
  expect(box.read(at("dotfiles/settings.json"))).toMatch(/^\ufeff\{\r\n\t"permissions".*ls:\*.*heartbeat workspace/s);

  rmSync(box.path("state"), { recursive: true, force: true });
  await box.run(["disconnect"]);
  expect(settings()).toEqual(before);
  expect(lstatSync(at(".claude/settings.json")).isSymbolicLink()).toBe(true);
  expect(statSync(at(".codex/config.toml")).mode & 0o777).toBe(0o644);
  expect((await box.run(["disconnect"])).stdout).toBe("No agent program is connected.\n");
});

test("what the user had before, or added since, outlasts disconnect", async () => {
  const { box, at } = await user({
    ".claude/settings.json": '{"permissions":{"allow":["Bash(heartbeat status)"]}}',
    ".codex/hooks.json": JSON.stringify({ hooks: { Stop: [OWN_HOOK] } }),
  });
  const json = (file) => JSON.parse(box.read(at(file)));
  for (const program of ["claude", "codex"]) await box.run(["connect", program]);
  for (const file of [".claude/settings.json", ".codex/hooks.json"])
    box.write(at(file), JSON.stringify({ ...json(file), later: 1 }));
  box.write(at(".codex/config.toml"), `${box.read(at(".codex/config.toml"))}\n# later\n[tui]\nlater = 1\n`);
  await box.run(["connect", "claude", "--shared"]);
  await box.run(["disconnect"]);
  expect(json(".claude/settings.json")).toEqual({ permissions: { allow: ["Bash(heartbeat status)"] }, later: 1 });
  expect(json(".codex/hooks.json")).toEqual({ hooks: { Stop: [OWN_HOOK] }, later: 1 });
  expect(box.read(at(".codex/config.toml")).trim()).toBe("# later\n[tui]\nlater = 1");
});

test.each([
  ["claude", ".claude/settings.json", '{ "env": { "KEY": "private" }, }'],
  ["claude", ".claude/settings.json", '{ "permissions": { "allow": "all" } }'],
  ["codex", ".codex/hooks.json", "[]"],
  ["codex", ".codex/config.toml", 'key = "private'],
  ["codex", ".codex/config.toml", "sandbox_workspace_write = { network_access = true }"],
])("%s's %s is named and left alone when it holds %s", async (program, file, text) => {
  const { box, at, settings } = await user({ [file]: text });
  const { code, stderr } = await box.run(["connect", program]);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(`${at(file)} was left alone`) });
  expect(stderr).not.toContain("private");
  expect(settings()).toEqual({ [at(file)]: text });
  expect(box.exists("connected")).toBe(false);
});

test("a link to settings that are absent stays a link", async () => {
  const { box, at } = await user();
  mkdirSync(at(".claude"));
  symlinkSync(at("unmounted/settings.json"), at(".claude/settings.json"));
  expect(await box.run(["connect", "claude"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("links to no file"),
  });
  expect(lstatSync(at(".claude/settings.json")).isSymbolicLink()).toBe(true);
});

test.each([
  "",
  "[sandbox_workspace_write] # mine\nnetwork_access = true\n",
  '[sandbox_workspace_write]\r\nwritable_roots = [\r\n  "/data", # big\r\n]\r\n',
  "sandbox_workspace_write.writable_roots = []\n",
  '[profiles.a.sandbox_workspace_write]\nwritable_roots = ["/a"]\n[sandbox_workspace_write]\nwritable_roots = ["/b"]\n',
  '[sandbox_workspace_write]\nwritable_roots = ["/home/board"]\n',
  '[mcp_servers.heartbeat]\ncommand = "heartbeat"\n',
  '[mcp_servers.other]\ncommand = "other"\n',
])("Codex's config %j gains the board and the server, and loses them again", (text) => {
  const { add, remove } = editConfig("config.toml", { launcher: "/start", args: ["mcp"], board: "/home/board" });
  const added = add(text);
  expect(parse(added)).toMatchObject({
    mcp_servers: { heartbeat: { command: text.includes('"heartbeat"') ? "heartbeat" : "/start" } },
    sandbox_workspace_write: { writable_roots: expect.arrayContaining(["/home/board"]) },
  });
  expect(add(added)).toBe(added);
  expect(remove(added, text)).toBe(text);
});

test("a hook's command works from an odd folder and after Node's upgrade, and doctor sees heartbeat move", async () => {
  const { box } = await user();
  const settings = join(box.userHome, `it's "$odd"`);
  box.env.CLAUDE_CONFIG_DIR = settings;
  const [old, product] = [join(box.root, "node/v20.1.0/bin"), join(box.root, "product")];
  for (const part of ["bin", "dist", "package.json"])
    cpSync(join(PROJECT, part), join(product, part), {
      recursive: true,
      filter: (path) => !/\.cache[.\d]*$/.test(path),
    });
  cpSync(process.execPath, join(old, "node"));
  // Some builds of Node look for their libraries beside bin/.
  symlinkSync(join(process.execPath, "../../lib"), join(old, "../lib"));
  await box.exec(join(old, "node"), [join(product, "bin/heartbeat.js"), "connect", "claude"]);
  renameSync(join(box.root, "node/v20.1.0"), join(box.root, "node/v22.2.0"));

  const { hooks } = JSON.parse(box.read(join(settings, "skills/heartbeat-plugin/hooks/hooks.json")));
  const input = JSON.stringify({ session_id: "first", cwd: box.userHome, hook_event_name: "Stop" });
  const env = { PATH: "", HEARTBEAT_HOME: undefined };
  expect(await box.exec("/bin/sh", ["-c", hooks.Stop[0].hooks[0].command], { input, env })).toMatchObject({
    code: 0,
    stderr: "",
  });
  expect(box.exists("connected/sessions/first.json")).toBe(true);
  expect(Object.entries(hooks).filter(([event, [{ matcher }]]) => /ToolUse/.test(event) && !matcher)).toEqual([]);

  const doctor = async () => (await box.exec(process.execPath, [BINARY, "doctor"])).stdout;
  expect(await doctor()).toMatch(/Claude Code is connected.*Codex is not connected/s);
  rmSync(product, { recursive: true });
  expect(await doctor()).toContain("Claude Code's hooks cannot start heartbeat");
  box.write(join(settings, "settings.json"), "{}");
  expect(await doctor()).toContain("missing or out of date");
});
