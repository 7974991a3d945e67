import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { findHome } from "../../src/config/home.ts";
import { auditBoard } from "../../src/workspace/audit.ts";
import { PROJECT, sandbox } from "../support/index.ts";

const AGENTS = Array.from({ length: 16 }, (_, index) => `agent-${index}`);

test("16 writers post until they are killed, three times over, and every acknowledged message is there", async () => {
  const box = await sandbox();
  const outfile = join(box.root, "writer.cjs");
  await build({ entryPoints: [join(PROJECT, "test/workspace/writer.ts")], outfile, bundle: true, platform: "node" });
  const acknowledged = [];

  async function write(name) {
    for (const life of ["1", "2", "3"]) {
      const running = box.exec("node", [outfile, name, life]);
      // The kill lands while the board is in use, at a moment that the process does not choose.
      running.child.stdout.on("data", (text) => / 14\n/.test(text) && running.child.kill("SIGKILL"));
      const { signal, stdout, stderr } = await running;
      expect({ signal, stderr }).toEqual({ signal: "SIGKILL", stderr: "" });
      acknowledged.push(...stdout.trim().split("\n"));
    }
  }

  const killedAtSteps = [1, 2].map((killAtStep) =>
    box.run(["workspace", "post", `step ${killAtStep}`], { killAtStep }),
  );
  await Promise.all([...AGENTS.map(write), ...killedAtSteps]);
  const stored = (await box.run(["workspace", "log", "--json", "--limit", "all"])).json.map(({ text }) => text);
  const starts = new Set(stored.map((text) => text.replace(/ (🚧)*\.$/u, "")));
  expect(acknowledged.length).toBeGreaterThanOrEqual(720);
  expect(acknowledged.filter((start) => !starts.has(start))).toEqual([]);
  expect(starts.size).toBe(stored.length);
  expect(auditBoard(findHome(box.env), null).damagedLine).toBeUndefined();
});

test("of 16 simultaneous claims one wins, and the others are told who", async () => {
  const box = await sandbox();
  const results = await Promise.all(AGENTS.map((name) => box.run(["workspace", "claim", "login", "--as", name])));
  const winners = AGENTS.filter((_, index) => results[index].code === 0);
  expect(winners).toHaveLength(1);
  for (const result of results.filter(({ code }) => code !== 0)) {
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(`${winners[0]} has held`) });
  }
  expect((await box.run(["workspace", "log", "--json"])).json).toMatchObject([{ type: "claim", from: winners[0] }]);
});
