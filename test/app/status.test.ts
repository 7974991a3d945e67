import { expect, test } from "vitest";
import { HOUR, MINUTE, sandbox } from "../support/index.ts";
import { watching } from "./watching.ts";

test("before any beat, status says how to run one", async () => {
  const box = await sandbox();
  expect(await box.run(["status"])).toMatchObject({
    code: 0,
    stdout: "No beat has run yet. Run one with: heartbeat check\n",
  });
  expect((await box.run(["status", "--json"])).json).toMatchObject({ lastBeat: null, findings: [] });
});

test("status shows the last beat, what is open and the missed beats, without the network", async () => {
  const { box, app, next, telegram } = await watching();
  await box.check();
  await next();
  app.run("failure", { job: "test", step: "Run" });
  const [{ id }] = (await next(2 * HOUR)).json.findings;
  box.clock.advance(10 * MINUTE);
  box.github.clearLog();
  telegram.clearLog();

  expect(
    (await box.run(["status"])).stdout.replace(/ · \d+ h/, ""),
  ).toBe(`Last beat 11:30, 10 min ago: alert · 1 repository · sent

12:00 ${"·".repeat(42)}██···! now
      · no beat   █ clear   ! alert

Still open
🔴 acme/app main · CI › test › Run  [${id}]
`);
  box.clock.advance(HOUR);
  expect((await box.run(["status", "--json"])).json).toMatchObject({ lastBeat: { overdue: true }, findings: [{ id }] });
  expect([box.github.requests, telegram.requests]).toEqual([[], []]);
});

test("a mute silences the reminder, is counted, and ends with the finding", async () => {
  const { box, app, next, telegram } = await watching();
  app.run("failure");
  const [{ id }] = (await box.check()).json.findings;
  expect((await box.run(["mute", `[${id}]`, "2d"])).stdout).toBe("Muted acme/app main for 2 d.\n");
  expect((await next(5 * HOUR)).json).toMatchObject({ status: "alert", findings: [{ muted: true }] });
  expect(telegram.lastMessage).toMatchObject({ silent: true, text: expect.stringContaining("muted until Wed 09:00") });

  expect((await box.run(["unmute", id])).code).toBe(0);
  await next();
  expect(telegram.lastMessage).toMatchObject({ silent: false, text: expect.stringContaining("Reminder: still open") });

  await box.run(["mute", id]);
  app.run("success");
  await next();
  expect(box.files("mutes")).toEqual([]);
});

test("an unknown id or duration is refused with a good one", async () => {
  const { box, app } = await watching();
  app.run("failure");
  const [{ id }] = (await box.check()).json.findings;
  for (const [parameters, example] of [
    [["mute", "zzzzz"], `Ids look like ${id}`],
    [["mute", "../x"], "Ids look like"],
    [["unmute", id], "ids like"],
    [["mute", id, "30"], "like 30m, 4h or 2d"],
  ]) {
    expect(await box.run(parameters)).toMatchObject({ code: 2, stderr: expect.stringContaining(example) });
  }
  expect(box.files("mutes")).toEqual([]);
});
