import { expect, test } from "vitest";
import { faults } from "../support/index.ts";
import {
  addUserData,
  alerts,
  beat,
  breakMain,
  expectWholePicture,
  named,
  quickBeat,
  scene,
  snapshot,
  userData,
} from "./scene.ts";

test("a beat killed at any step loses no alert, no tap and no user data", { timeout: 600_000 }, async () => {
  const { box, app } = await scene({ config: { telegram: { listen: true } } });
  const first = await quickBeat(box);
  await addUserData(box, first);
  const before = userData(box);
  const restore = snapshot(box);
  const start = box.clock.now();
  const { id } = first.json.findings.find(({ check }) => check === "ci");
  breakMain(app);

  const steps = [];
  for (let killAtStep = 1; ; killAtStep++) {
    restore();
    box.clock.set(start);
    box.telegram.chat.say(`/mute_${id}`);
    const killed = await beat(box, { killAtStep });
    if (!killed.signal) break;
    steps.push(killed.stderr);

    const next = await quickBeat(box);
    const sent = [...killed.sent, ...next.sent];
    expectWholePicture(next);
    expect(alerts(sent), killed.stderr).not.toEqual([]);
    expect(JSON.stringify(sent), killed.stderr).not.toContain("all clear");
    expect(named(next.json.findings.filter(({ muted }) => muted)), killed.stderr).toEqual([
      "ci acme/site",
      "reviews acme/site",
    ]);
    expect(userData(box), killed.stderr).toMatchObject(before);
  }
  for (const step of ["getUpdates", "runs", "graphql", "sendMessage", "mutes", "ledger"]) {
    expect(steps.join()).toContain(step);
  }
});

test.each(["SIGKILL", "SIGTERM", "SIGINT"])(
  "after %s during delivery, the next beat sounds the alert",
  async (signal) => {
    const { box, app } = await scene();
    breakMain(app);
    box.telegram.fail(faults.hang, { times: 1 });
    const running = box.check();
    await box.telegram.nextRequest("sendMessage");
    running.child.kill(signal);
    await running;
    expect(alerts((await beat(box)).sent)).toHaveLength(1);
  },
);

test("a beat that starts while another runs says so, and leaves the alert to the first", async () => {
  const { box, app } = await scene();
  breakMain(app);
  const first = box.check();
  await box.github.nextRequest();
  first.child.kill("SIGSTOP");

  const second = await box.run(["check"]);
  expect(second.code).toBe(0);
  expect(second.stdout + second.stderr).toMatch(/running/i);
  expect(box.telegram.messages).toEqual([]);

  first.child.kill("SIGCONT");
  expectWholePicture(await first);
  expect(alerts(box.telegram.messages)).toHaveLength(1);
});

test("beats that start together sound the alert once", async () => {
  const { box, app } = await scene();
  breakMain(app);
  const results = await Promise.all([box.check(), box.check(), box.check(), box.check()]);
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  expect(box.telegram.messages.filter(({ silent }) => !silent)).toHaveLength(1);
  expect(alerts(box.telegram.messages)).toHaveLength(1);
});
