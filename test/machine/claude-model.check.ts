import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { useGroup } from "../app/agent-box.ts";
import { PROJECT, sandbox } from "../support/index.ts";
import { installClaude } from "./agents/claude.ts";

const docs = readFileSync(`${PROJECT}/docs/tasks.md`, "utf8");
const documented = parse(/```yaml\n(model:[^`]*--mcp-config[^`]*)```/.exec(docs)[1]).model.command;
const bare = ["claude", "-p", "--output-format", "json", "--tools", ""];

/** A user whose Claude Code adds private text to every session, and whose files name another to attach. */
async function setUp(command: string | string[] = "claude") {
  const box = await sandbox();
  const model = await installClaude(box);
  model.isTurn = () => true;
  const servers = box.write("mcp.json", '{ "mcpServers": {} }');
  const own = Array.isArray(command)
    ? command.map((word) => (String(word).endsWith("mcp.json") ? servers : word))
    : command;
  box.writeConfig({ repos: [], model: { command: own, budgetUsd: 1 } });

  const hook = [{ hooks: [{ type: "command", command: "echo plantedHook" }] }];
  const settings = { hooks: { SessionStart: hook, UserPromptSubmit: hook } };
  box.write(`${box.userHome}/.claude/settings.json`, JSON.stringify(settings));
  box.write(`${box.userHome}/.claude/CLAUDE.md`, "plantedInstructions");
  const file = box.write(`${box.userHome}/private.txt`, "plantedFile");
  box.write("agent/SOUL.md", `plantedSoul @${file}`);
  box.write("agent/MEMORY.md", "- See @~/private.txt");
  box.write("agent/HEARTBEAT.md", `## Ponder\nwhen: hourly\ndo: think\n@${file} and @"${file}"`);
  return { box, model, ponder: (options = {}) => box.run(["tasks", "run", "Ponder"], options) };
}

test("by itself, Claude Code adds all that the other tests plant", async () => {
  const { box, model } = await setUp();
  await box.exec("claude", bare.slice(1), { input: "See @~/private.txt" });
  for (const word of ["plantedHook", "plantedInstructions", "plantedFile"]) expect(model.heard()).toContain(word);
});

test.each([
  ["claude", "claude"],
  ["the documented MCP example", documented],
  ["an argument list without guards", bare],
  ["an argument list with settings of its own", [...bare, "--settings", "{}"]],
])("%s gets no hook's text and no attached file, and the cheap model", async (name, command) => {
  const { box, model, ponder } = await setUp(command);
  if (name !== "claude") useGroup(box);
  model.will({ say: "Look at the importer." });
  expect(await ponder()).toMatchObject({ code: 0, stderr: "" });
  expect(model.heard().match(/planted\w+/g)).toEqual(["plantedSoul"]);
  expect(model.turns.at(-1).model).toContain("haiku");
  expect(box.telegram.messages).toMatchObject([{ text: "💭 Ponder\n\nLook at the importer." }]);
});

test.each([
  [401, "refused its key", 1],
  [429, "is at its rate limit", 1],
  [500, "failed: API Error: 500", 5],
])("a %i is reported as that", async (status, words, requests) => {
  const { model, ponder } = await setUp();
  model.will({ status });
  expect(await ponder()).toMatchObject({ code: 1, stderr: expect.stringContaining(words) });
  expect(model.turns).toHaveLength(requests);
});

test("a key that only the shell has fails doctor, and one in secrets.env serves a call from an empty shell", async () => {
  const { box, model, ponder } = await setUp();
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = box.env;
  expect((await box.run(["doctor"])).stdout).toMatch(/✗ Model .*lack .*ANTHROPIC_API_KEY.*Not logged in/);
  expect(model.turns).toEqual([]);

  box.write("secrets.env", `ANTHROPIC_API_KEY=${ANTHROPIC_API_KEY}\nANTHROPIC_BASE_URL=${ANTHROPIC_BASE_URL}\n`);
  expect((await box.run(["doctor"])).stdout).toMatch(/✓ Model/);
  expect((await ponder({ env: { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined } })).code).toBe(0);
  expect(model.turns).toHaveLength(2);
});
