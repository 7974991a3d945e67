import { expect, test, vi } from "vitest";
import { Launchd } from "../../src/schedule/launchd.ts";
import { explain } from "../../src/system/errors.ts";
import { sandbox } from "../support/index.ts";
import { job } from "./samples.ts";
import { launchctl } from "./stand-ins.ts";

vi.mock("node:timers/promises", () => ({ setTimeout: async () => {} }));

async function machine() {
  const box = await sandbox();
  const launchd = new Launchd({ name: "heartbeat", userHome: box.userHome, env: { PATH: box.bin } });
  return { box, launchd, tool: launchctl(box) };
}

test.each([
  ["enable", 112, "needs a desktop login"],
  ["bootstrap", 125, "needs a desktop login"],
  ["bootstrap", 5, "exit code 5"],
  ["bootout", 1, "exit code 1"],
])("%s ending in %i is no success, and leaves no file", async (verb, exitCode, words) => {
  const { box, launchd, tool } = await machine();
  tool.answer(verb, exitCode);
  expect(await launchd.install(job(["true"])).catch(explain)).toContain(words);
  expect(box.files(box.userHome)).toEqual([]);
});

test("a plist that does not load gives way to the one before it", async () => {
  const { box, launchd, tool } = await machine();
  box.write(launchd.place, "the earlier one");
  tool.answer("bootstrap", 1, 0);
  await expect(launchd.install(job(["true"]))).rejects.toThrow("exit code 1");
  expect(box.read(launchd.place)).toBe("the earlier one");
  expect(tool.calls().filter((call) => call.startsWith("bootstrap"))).toHaveLength(2);
});
