import { expect, test } from "vitest";
import { DAY, HOUR } from "../support/index.ts";
import {
  ALL_FINDINGS,
  addUserData,
  alerts,
  beat,
  breakMain,
  expectWholePicture,
  quickBeat,
  scene,
  userData,
} from "./scene.ts";

const JUMPS = [
  ["forward a year", 365 * DAY],
  ["back a year", -365 * DAY],
  ["back two hours", -2 * HOUR],
];

test.each(JUMPS)("with the clock set %s, news sounds once and mutes hold", async (_name, skew) => {
  const { box, app } = await scene();
  await addUserData(box, await quickBeat(box));
  const before = userData(box);
  breakMain(app);

  const jumped = await beat(box, { skew });
  expectWholePicture(jumped);
  expect(alerts(jumped.sent)).toHaveLength(1);

  const after = await beat(box, { skew });
  expectWholePicture(after);
  expect(after.sent).toMatchObject([{ silent: true }]);
  expect(userData(box)).toEqual(before);
});

test("nothing remembered from a clock that ran ahead outlasts its correction", async () => {
  const { box, app } = await scene({ config: { repos: ["acme/*"] } });
  const deciding = app.run("success", { workflow: "Nightly", event: "schedule", job: "fresh-failure" });
  for (let count = 0; count < 120; count++) app.run("success");
  await beat(box, { skew: 365 * DAY });

  deciding.rerun("failure");
  box.github.repo("acme/new").run("failure");
  const corrected = await beat(box);
  expectWholePicture(corrected, [...ALL_FINDINGS, "ci acme/new"].sort());
  expect(alerts(corrected.sent)).toHaveLength(1);

  box.clock.advance(4 * HOUR);
  expect((await beat(box)).sent, "the reminder").toMatchObject([{ silent: false }]);
});

test("a clock that runs ahead does not take a fresh failure on an agent's branch for an old one", async () => {
  const { box, app } = await scene();
  app.run("failure", { branch: "agent/work" });
  expectWholePicture(await beat(box, { skew: 3 * DAY }));
});
