import { describe, expect, test } from "vitest";
import {
  ALL_FINDINGS,
  addUserData,
  alerts,
  beat,
  breakMain,
  expectDiscreet,
  expectWholePicture,
  named,
  quickBeat,
  scene,
  snapshot,
  userData,
} from "./scene.ts";

describe.each([
  ["full", "ENOSPC"],
  ["read-only", "EROFS"],
])("on a %s disk", (_name, disk) => {
  test("the alert goes out, names the disk, and does not sound on every beat", async () => {
    const { box, app } = await scene();
    await addUserData(box, await quickBeat(box));
    const before = userData(box);
    breakMain(app);

    const beats = [await beat(box, { disk }), await beat(box, { disk }), await beat(box, { disk })];
    for (const { code, json, sent } of beats) {
      expect(code).toBe(0);
      expect(named(json.findings)).toEqual(ALL_FINDINGS);
      expect(sent).toMatchObject([{ text: expect.stringMatching(/disk/i) }]);
    }
    expect(alerts(beats[0].sent)).toHaveLength(1);
    expect(beats.some(({ sent }) => sent[0].silent)).toBe(true);

    expectWholePicture(await quickBeat(box));
    expect(userData(box)).toEqual(before);
  });

  test("a first beat still reports", async () => {
    const { box, app } = await scene();
    breakMain(app);
    const { code, sent } = await beat(box, { disk });
    expect(code).toBe(0);
    expect(sent).toMatchObject([{ text: expect.stringMatching(/fresh-failure/) }]);
  });

  test("commands that cannot save fail, and spoil nothing", async () => {
    const { box } = await scene();
    const first = await quickBeat(box);
    await addUserData(box, first);
    const before = userData(box);
    const { id } = first.json.findings.find(({ check }) => check === "reviews");
    for (const command of [`mute ${id} 1h`, "workspace block stuck --as app-1", "memory add more"]) {
      const result = await box.run(command.split(" "), { disk });
      expect(result.code, command).not.toBe(0);
      expect(result.stderr, command).toMatch(/space|read-only|disk/i);
      expectDiscreet(box, result);
    }
    expect(userData(box)).toMatchObject(before);
  });
});

describe("damaged state is rebuilt", () => {
  async function warmScene() {
    const { box, app } = await scene({ config: { repos: ["acme/*"], telegram: { listen: true } } });
    box.telegram.chat.say("/help");
    await addUserData(box, await quickBeat(box));
    breakMain(app);
    return box;
  }

  async function expectRebuilt(box, files, damage) {
    const before = userData(box);
    for (const file of files) box.write(file, damage(box.read(file)));
    expectDiscreet(box, await box.run(["status"]));
    const next = await quickBeat(box);
    expectWholePicture(next);
    expect(alerts(next.sent), files.join()).toHaveLength(1);
    expect(named(next.json.findings.filter(({ muted }) => muted)), files.join()).toEqual(["reviews acme/site"]);
    expect(userData(box)).toEqual(before);
  }

  test("each file cut short", async () => {
    const box = await warmScene();
    const restore = snapshot(box);
    const files = box.files("state");
    expect(files.length).toBeGreaterThan(2);
    for (const file of files) {
      restore();
      await expectRebuilt(box, [file], (text) => text.slice(0, text.length / 2));
    }
  });

  test.each([
    ["emptied", () => ""],
    ["of another shape", () => '{"version":1}'],
    ["of a newer version", (text) => text.replace(/"version":\s*\d+/, '"version":99')],
  ])("every file %s", async (_name, damage) => {
    const box = await warmScene();
    await expectRebuilt(box, box.files("state"), damage);
  });
});
