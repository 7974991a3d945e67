import { expect, test } from "vitest";
import { watching } from "./watch.ts";

const withCommands = (...commands) => watching({ repos: [], commands });

test.for([
  ["exit 0", "echo fine", []],
  ["the last line of either stream", "echo first; echo '97% full' >&2; echo; exit 1", ["disk · 97% full"]],
  ["no output", "exit 3", ["disk · exit code 3"]],
  ["a signal", "kill -9 $$", ["disk · ended by a signal"]],
  ["a missing program", "./absent.sh", [expect.stringMatching(/absent\.sh.*(not found|No such file)/)]],
  ["the home folder", "test -f config.yaml", []],
  ["no secrets", 'test -z "$GH_TOKEN$TELEGRAM_BOT_TOKEN"', []],
  ["endless output", "yes | head -c 5000000; echo end; false", ["disk · end"]],
])("%s", async ([, run, lines]) => {
  const { beat } = await withCommands({ name: "disk", run });
  expect(await beat()).toMatchObject({ lines, unchecked: [] });
});

test("one that times out is unchecked, and the others still count", async () => {
  const { beat } = await withCommands(
    { name: "site", run: "sleep 60 & wait", timeout: "1s" },
    { name: "disk", run: "false" },
  );
  const { inspections } = await beat();
  expect(inspections.filter(({ check }) => check === "commands")).toMatchObject([
    { repo: null, part: "site", findings: [], unchecked: { reason: "The command site did not end within 1 s" } },
    { repo: null, part: "disk", findings: [{ kind: "command" }], unchecked: null },
  ]);
});

test("many run without a warning from Node", async () => {
  const { box } = await withCommands(
    ...Array.from({ length: 15 }, (_, index) => ({ name: `c${index}`, run: "false" })),
  );
  const { json, stderr } = await box.check();
  expect([json.findings.length, stderr]).toEqual([15, ""]);
});

test("none starts once the beat must stop", async () => {
  const { box, beat } = await withCommands({ name: "late", run: "touch ran" });
  expect((await beat({ stop: AbortSignal.abort() })).unchecked).toMatchObject([{ key: "command-timeout late" }]);
  expect(box.exists("ran")).toBe(false);
});
