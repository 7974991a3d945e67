import { expect, test } from "vitest";
import { crontab } from "../schedule/stand-ins.ts";
import { faults, MINUTE, sandbox } from "../support/index.ts";
import { service, WEBHOOKS } from "./services.ts";

test.each(WEBHOOKS)("%s, from init to an alert whose confirmation is lost", async (name) => {
  const box = await sandbox();
  const { fake, env, variable } = await service(name);
  const { table } = crontab(box);
  const app = box.github.repo("acme/app");
  const init = ["init", "acme/app", "--channel", name, "--scheduler", "cron"];
  const outputs = [await box.run(init), await box.run(init, { env: { [variable]: `${fake.address}x` } })];
  expect(outputs.map(({ stderr }) => stderr)).toEqual([
    expect.stringContaining(`${variable} is not set`),
    expect.stringContaining(`said "`),
  ]);
  expect(box.files()).toEqual([]);

  outputs.push(await box.run(init, { env }));
  expect(outputs.at(-1)).toMatchObject({ code: 0, stderr: "" });
  expect(box.read("secrets.env")).toContain(`${variable}=${fake.address}\n`);
  expect(box.read("secrets.env")).not.toContain("TELEGRAM");
  outputs.push(await box.run(["doctor"]));
  expect(outputs.at(-1).code).toBe(0);
  expect(fake.messages.map(({ text }) => text.slice(0, 20))).toEqual([
    "Heartbeat will repor",
    "Heartbeat: all clear",
    "A test from heartbea",
  ]);

  app.run("failure");
  fake.fail(faults.reset, { times: 1, on: ({ method }) => method === "POST" });
  const beats = [];
  for (let count = 0; count < 3; count++) {
    box.clock.advance(30 * MINUTE);
    beats.push(await box.check());
  }
  expect(beats.map(({ json }) => json.delivery)).toEqual(["failed", "sent", name === "slack" ? "held" : "sent"]);
  expect(fake.messages.slice(3).filter(({ silent }) => !silent)).toMatchObject([
    { text: expect.stringContaining("New\n🔴 acme/app main"), links: [expect.stringContaining("/actions/runs/")] },
  ]);

  const stored = box.files().flatMap((file) => (file === "secrets.env" ? [] : box.read(file)));
  expect(JSON.stringify([outputs, beats, stored, table(), fake.messages])).not.toMatch(/planted/i);
  expect(box.telegram.requests).toEqual([]);
});

test("install proves a changed Slack address, although the day's report has gone", async () => {
  const box = await sandbox({ config: { repos: [], channel: "slack" } });
  const { fake, env } = await service("slack");
  const { table } = crontab(box);
  await box.check([], { env });
  box.write("secrets.env", `SLACK_WEBHOOK_URL=${fake.address}x\n`);
  const result = await box.run(["install", "--scheduler", "cron"], { env });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("Check SLACK_WEBHOOK_URL in secrets.env") });
  expect(table()).toBeNull();
});
