import { watch } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/index.ts";

const AGENTS = Array.from({ length: 16 }, (_, index) => `agent-${index}`);

test("16 writers post 50 messages each, some killed, and every acknowledged one is there", {
  timeout: 600_000,
}, async () => {
  const box = await sandbox();
  const acknowledged = [];
  let killed = 0;

  async function write(name, seat) {
    for (let turn = 0; turn < 50; turn++) {
      const text = `${name} ${turn} ${"🚧".repeat(turn * 90)}.`;
      const isDoomed = (turn + seat) % 10 === 0;
      // The others run without the sandbox's preloads, which are slow to load.
      const options = isDoomed ? { killAtStep: 1 + (seat % 2) } : { env: { NODE_OPTIONS: undefined } };
      const running = box.run(["workspace", "post", text, "--as", name], options);
      if ((turn + seat) % 10 === 5) killAtNextWrite(running.child);
      const { code, signal, stderr } = await running;
      if (signal) killed++;
      else expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
      if (code === 0) acknowledged.push(text);
    }
  }

  /** Lands the kill while the board is in use, at a moment that the process does not choose. */
  function killAtNextWrite(child) {
    const watcher = watch(box.path("board"), () => child.kill("SIGKILL"));
    child.once("close", () => watcher.close());
  }

  box.write("board/entries.jsonl", "");
  await Promise.all(AGENTS.map(write));
  const stored = (await box.run(["workspace", "log", "--json"])).json.map(({ text }) => text);
  expect(killed).toBeGreaterThanOrEqual(40);
  expect(acknowledged.length).toBeGreaterThanOrEqual(640);
  expect(acknowledged.filter((text) => !stored.includes(text))).toEqual([]);
  expect(new Set(stored).size).toBe(stored.length);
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
