import { expect, test } from "vitest";
import { alerts, beat, breakMain, expectDiscreet, scene, userData } from "./scene.ts";

async function expectRefused(box, command) {
  const result = await box.run(command.split(" "));
  expect(result.code, command).not.toBe(0);
  expect(result.stderr, command).toMatch(/newer/);
  expectDiscreet(box, result);
}

test("a newer board is left alone, and is never an all-clear", async () => {
  const { box } = await scene({ config: { repos: ["acme/app"] } });
  await box.run(["workspace", "block", "stuck", "--as", "app-1"]);
  box.write("board/entries.jsonl", box.read("board/entries.jsonl").replace('"v":2', '"v":99'));
  const before = userData(box);

  const { json } = await beat(box);
  expect(json).toMatchObject({ status: "incomplete", delivery: "sent", unchecked: [{ check: "blockers" }] });
  expect(json.message).toMatch(/newer/);
  for (const action of ["post hello", "unblock", "claim login", "done"]) {
    await expectRefused(box, `workspace ${action} --as app-1`);
  }
  expect(userData(box)).toEqual(before);
});

test("a newer mute is left alone, silences nothing, and is mentioned", async () => {
  const { box, app } = await scene();
  breakMain(app);
  const { findings } = (await box.check(["--dry-run"])).json;
  const { id } = findings.find(({ repo }) => repo === "acme/app");
  box.write(`mutes/${id}.json`, JSON.stringify({ version: 99, id }));
  const before = userData(box);

  const { json, sent } = await beat(box);
  expect(alerts(sent)).toHaveLength(1);
  expect(json.message).toMatch(/newer/);
  await expectRefused(box, `mute ${id}`);
  await expectRefused(box, `unmute ${id}`);
  expect(userData(box)).toEqual(before);
});
