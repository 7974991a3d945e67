import { describe, expect, test } from "vitest";
import { faults, telegramFaults } from "../support/index.ts";
import { mend } from "./breakdowns.ts";
import { ALL_FINDINGS, alerts, beat, breakMain, expectWholePicture, named, quickBeat, scene } from "./scene.ts";

// Every other breakdown, for every channel, is in test/channels/delivery.test.ts.
const FAILURES = [
  ["refuses connections", (telegram) => telegram.stop()],
  ["takes the message but its reply is lost", (telegram) => telegram.fail(faults.lostReply)],
  ["hangs", (telegram) => telegram.fail(faults.hang), { timeout: "6s" }],
];

async function expectNewsKept(context, breakDown, config = {}) {
  const { box, app, configure } = await scene({ config, context });
  box.env.HEARTBEAT_PING_URL = box.healthchecks.pingUrl;
  breakMain(app);
  await breakDown(box.telegram);

  const during = await beat(box);
  expect(during).toMatchObject({ code: 1, json: { delivery: "failed" } });
  expect(during.stderr).toMatch(/Telegram/);

  await mend(box.telegram);
  configure({ timeout: "10m" });
  const after = await quickBeat(box);
  expectWholePicture(after);
  expect(alerts(after.sent)).toHaveLength(1);
  expect(box.healthchecks.pings).toEqual(["fail", "success"]);
}

// These mostly wait, so they run side by side.
describe("the beat fails and its news stays news when Telegram", () => {
  test.concurrent.for(FAILURES)("%s", ([, breakDown, config], context) => expectNewsKept(context, breakDown, config));
});

test("a short pause that Telegram asks for is waited out", async () => {
  const { box, app } = await scene();
  breakMain(app);
  box.telegram.fail(telegramFaults.tooManyRequests(1), { times: 1 });
  const result = await beat(box);
  expectWholePicture(result);
  expect(alerts(result.sent)).toHaveLength(1);
});

test("a rival poller does not stop the alert", async () => {
  const { box, app } = await scene({ config: { telegram: { listen: true } } });
  breakMain(app);
  box.telegram.fail(telegramFaults.rivalPoller(), { on: "getUpdates" });
  const { json, sent } = await beat(box);
  expect(named(json.findings)).toEqual(ALL_FINDINGS);
  expect(alerts(sent)).toHaveLength(1);
});

test("with one request in five failing, every failure rings", async () => {
  const { box, app } = await scene({ config: { telegram: { listen: true } } });
  box.telegram.fail(faults.atRandom({ seed: 3, faults: [faults.reset, faults.lostReply, faults.serverError()] }));
  const workflows = ["Lint", "Deploy", "Docs", "Release", "Audit"];
  for (const workflow of workflows) {
    app.run("failure", { workflow });
    await beat(box);
  }
  expect(box.telegram.requests.filter(({ status }) => status !== 200)).not.toEqual([]);

  box.telegram.heal();
  await quickBeat(box);
  const news = box.telegram.messages.filter(({ silent }) => !silent).map(({ text }) => text.split("Still open")[0]);
  for (const workflow of workflows) expect(news.join()).toContain(workflow);
});
