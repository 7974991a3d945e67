import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { runPulse } from "../../src/app/pulse/pulse.ts";
import { chooseQuestions } from "../../src/app/pulse/share.ts";
import { newRepoPulse } from "../../src/app/pulse/state.ts";
import { takeLock } from "../../src/system/lock.ts";
import { DAY, faults, HOUR, MINUTE, SECOND } from "../support/index.ts";
import { ALL_CLEAR, contextOf, sounds, watching } from "./watching.ts";

async function pulsing(config = {}, env = {}) {
  const world = await watching({ pulse: "1m", ...config }, env);
  expect((await world.pulse()).message).toMatch(/^Heartbeat: all clear/);
  return world;
}

test("a quiet pulse spends nothing, sends nothing, and leaves no trace", async () => {
  const { box, pulse } = await pulsing({ commands: [{ name: "count", run: "echo ran >> ran" }] });
  const before = [box.read("heartbeat.log"), box.read("ran")];
  const quiet = await pulse(MINUTE, { HEARTBEAT_PING_URL: box.healthchecks.pingUrl });
  expect(quiet).toMatchObject({ delivery: "held", status: "incomplete", message: "Heartbeat: no news", sent: [] });
  expect([box.github.spent, box.github.requests.length]).toEqual([{ rest: 0, points: 0 }, 2]);
  expect([box.read("heartbeat.log"), box.read("ran"), box.healthchecks.pings]).toEqual([...before, []]);
});

test("a red main sounds on the next pulse, alone, and its fix waits for the beat", async () => {
  const { app, box, pulse } = await pulsing();
  app.pull({ title: "In progress" }).run("failure");
  expect(await pulse()).toMatchObject({ delivery: "held", findings: [{ pull: 1 }] });
  app.run("failure");
  const { sent } = await pulse();
  expect(sent).toMatchObject([{ silent: false, text: expect.stringContaining("🔴 acme/app main") }]);
  expect(sent[0].text).not.toContain("In progress");
  await pulse();
  expect(box.github.spent).toEqual({ rest: 0, points: 0 });
  app.run("success");
  expect((await pulse()).sent).toEqual([]);
  expect((await pulse(26 * MINUTE)).sent).toMatchObject([{ silent: true, text: expect.stringContaining("✅") }]);
});

test("a new blocker and a new label each sound on the next pulse", async () => {
  const { app, box, pulse } = await pulsing();
  await box.run(["workspace", "block", "needs the key", "--as", "app-2"]);
  expect((await pulse()).sounded).toBe(true);
  app.issue({ labels: ["blocked"] });
  expect(await sounds(2, () => pulse())).toEqual([true, false]);
});

test("a pulse looks again before it rings for what has stalled", async () => {
  const { app, pulse } = await pulsing({ every: "2h" });
  const [mended, left] = [app.pull().thread(), app.pull({ title: "Left" }).thread()];
  await pulse();
  mended.resolved = true;
  const { sent } = await pulse(HOUR);
  expect([left.resolved, sent.length, sent[0].text.match(/💬.*/g)]).toEqual([
    false,
    1,
    [expect.stringContaining("Left")],
  ]);
});

test("pulses hear GitHub from the first, and after the cache is lost", async () => {
  const { app, box, beat, pulse } = await watching();
  await beat();
  rmSync(box.path("state/cache"), { recursive: true });
  app.run("failure");
  expect((await pulse()).sent).toMatchObject([{ silent: false, text: expect.not.stringContaining("Resolved") }]);
});

test("what is fixed and back between two messages sounds again", async () => {
  const { app, pulse } = await pulsing();
  const issue = app.issue();
  const relabel = (index) => Object.assign(issue, { labels: index % 2 ? [] : ["blocked"] }).touch() && pulse();
  expect(await sounds(3, relabel)).toEqual([true, false, true]);
});

test("a pulse's sound does not put off the reminder of what it leaves out", async () => {
  const { app, pulse } = await pulsing({ every: "2h" });
  app.run("failure");
  await pulse();
  await pulse(3 * HOUR);
  app.issue({ labels: ["blocked"] });
  expect((await pulse()).sounded).toBe(true);
  expect((await pulse(2 * HOUR)).sent).toMatchObject([{ silent: false, text: expect.stringContaining("Reminder") }]);
});

test("a confirmation that is lost does not ring each minute, and a refusal is tried again at once", async () => {
  const { app, pulse, telegram } = await pulsing();
  app.run("failure");
  telegram.fail(faults.reply({ status: 403, body: '{"ok":false}' }), { times: 1 });
  telegram.fail(faults.lostReply, { times: 1 });
  expect(await sounds(4, () => pulse())).toEqual([false, true, false, false]);
  expect(await pulse(10 * MINUTE)).toMatchObject({ delivery: "sent", sounded: true });
});

test.each([
  [
    "a cache that cannot be written",
    ({ box }) => rmSync(box.path("state/cache"), { recursive: true }) ?? box.write("state/cache", ""),
    0,
  ],
  [
    "a wrong address and new repositories",
    ({ box, configure }) => configure({ repos: ["acme/*"] }) ?? Object.assign(box.env, { GITHUB_API_URL: "nowhere" }),
    1,
  ],
])("%s does not bring a message on each pulse", async (_, spoil, messages) => {
  const world = await pulsing();
  spoil(world);
  await sounds(4, () => world.pulse());
  expect(world.telegram.messages).toHaveLength(1 + messages);
});

test("on a terminal, a config that is gone is a fault too", async () => {
  const { app, box, pulse } = await pulsing();
  app.run("failure");
  await pulse();
  rmSync(box.path("config.yaml"));
  box.clock.advance(30 * MINUTE);
  const context = contextOf(box);
  const cwd = await box.clone("site", "https://github.com/acme/site.git");
  const { json } = await runPulse({ ...context, cwd, observer: { ...context.observer, isPerson: true } });
  expect(json).toMatchObject({ status: "alert", dropped: [], message: expect.stringContaining("is gone") });
});

test("an outage is left to the beats, and what it hid is found after it", async () => {
  const { app, box, pulse } = await pulsing();
  app.run("failure");
  box.github.fail(faults.serverError());
  expect(await sounds(3, () => pulse())).not.toContain(true);
  expect(box.github.requests).toEqual([]);
  box.github.heal();
  expect((await pulse(5 * MINUTE)).sounded).toBe(true);
});

test("a refused token sounds once, and is not tried each minute", async () => {
  const { box, pulse } = await pulsing();
  box.github.access.revoked = true;
  expect(await sounds(3, () => pulse())).toEqual([true, false, false]);
  await pulse(30 * MINUTE);
  await pulse();
  expect(box.github.requests).toEqual([]);
});

test("however busy the repositories, an hour of pulses keeps to its quota, and never goes deaf", async () => {
  const { box, pulse } = await watching({ pulse: "1m", every: "2h", repos: ["acme/*"] });
  const repos = Array.from({ length: 12 }, (_, index) => box.github.repo(`acme/busy-${index}`));
  await pulse();
  const spent = [];
  for (let minute = 0; minute < 59; minute++) {
    for (const repo of repos) repo.push() && repo.run("success");
    await pulse();
    spent.push(box.github.spent);
  }
  const sum = (kind, from = 0) => spent.slice(from).reduce((total, each) => total + each[kind], 0);
  expect(sum("rest")).toBeLessThanOrEqual(500);
  expect(sum("points")).toBeLessThanOrEqual(250);
  expect(sum("points", -10)).toBeGreaterThan(0);
});

test("of many repositories the active ones are asked about first, and all in turn", () => {
  const repos = Array.from({ length: 300 }, (_, index) => [
    `r${index}`,
    { ...newRepoPulse(), activeAt: index % 10 ? 0 : 9 * DAY },
  ]);
  const asked = new Set();
  for (let minute = 1; minute <= 11; minute++) {
    const now = 9 * DAY + minute * MINUTE;
    const names = chooseQuestions(repos, MINUTE, now).map(({ repo }) => repo);
    expect([names.length, names.filter((name) => name.endsWith("0")).length]).toEqual([56, 30]);
    for (const [name, repo] of repos) if (names.includes(name)) repo.askedAt.runs = asked.add(name) && now;
  }
  expect(asked.size).toBe(300);
});

describe("a whole beat is due", () => {
  const beatsIn = async (pulse, ...steps) => {
    const beats = [];
    for (const step of steps) beats.push((await pulse(step)).delivery === "sent");
    return beats;
  };

  test.each([
    ["every half hour", [28 * MINUTE, MINUTE, MINUTE - SECOND, MINUTE], [false, false, true, false]],
    ["once after a sleep", [9 * HOUR, MINUTE], [true, false]],
    ["once after the clock is set back", [-DAY, MINUTE, 29 * MINUTE], [true, false, true]],
  ])("%s", async (_, steps, expected) => {
    expect(await beatsIn((await pulsing()).pulse, ...steps)).toEqual(expected);
  });

  test("when the config watches other repositories", async () => {
    const { pulse, configure } = await pulsing();
    configure({ repos: ["acme/*"] });
    expect(await beatsIn(pulse, MINUTE, MINUTE)).toEqual([true, false]);
  });

  test("only by the clock, on a full disk", async () => {
    const { app, box } = await pulsing();
    app.run("failure");
    const sentAt = async (time) => {
      box.clock.set(`2027-03-01T${time}Z`);
      return (await box.check(["--pulse"], { disk: "ENOSPC" })).json.delivery === "sent";
    };
    expect([await sentAt("09:59"), await sentAt("10:00"), await sentAt("10:01")]).toEqual([false, true, false]);
  });
});

test("a plain check waits for a running pulse, and a pulse gives way", async () => {
  const { box } = await pulsing();
  const lock = await takeLock(box.path("state/lock"), MINUTE, { brief: true });
  const waiting = box.check();
  expect((await box.check(["--pulse"])).json.delivery).toBe("held");
  expect(waiting.child.exitCode).toBe(null);
  lock.release();
  expect((await waiting).json).toMatchObject({ delivery: "sent", message: ALL_CLEAR });
  expect(box.read("heartbeat.log")).not.toContain("Another beat");
});

test("watch beats, hears the board and the chat at once, follows the config, and stops on a signal", async () => {
  const { box, telegram, configure } = await watching({ pulse: "10m", telegram: { listen: true } });
  const running = box.run(["watch"]);
  const told = (text) =>
    vi.waitFor(() => expect(telegram.messages.map((each) => each.text).join()).toContain(text), 60_000);
  await told(ALL_CLEAR);
  await box.run(["workspace", "block", "needs the key", "--as", "app-2"]);
  await told("needs the key");
  await sleep(50);
  configure({ repos: ["acme/app", "acme/gone"] });
  telegram.chat.say("/status");
  await told("Last beat");
  await told("acme/gone");
  running.child.kill("SIGTERM");
  expect(await running).toMatchObject({ code: 0, stderr: "" });
  expect(box.files("state/lock")).toEqual([]);
});
