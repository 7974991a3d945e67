import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { mute } from "../../src/app/mute.ts";
import { DAY, HOUR, MINUTE } from "../support/index.ts";
import { ALL_CLEAR, contextOf, sounds, watching } from "./watching.ts";

const NO_TELEGRAM = { TELEGRAM_BOT_TOKEN: undefined, TELEGRAM_CHAT_ID: undefined };

describe("work in progress", () => {
  test("is listed silently, sounds once when it has stalled, and never reminds", async () => {
    const { app, beat } = await watching();
    await beat();
    app.pull().run("failure");
    const first = await beat(MINUTE);
    expect(first).toMatchObject({ status: "alert", sounded: false, findings: [{ isNew: true, pull: 1 }] });
    expect(first.message).toContain("Being worked on\n🟠 acme/app #1 Fix login");
    expect(await sounds(4, () => beat())).toEqual([false, true, false, false]);
    expect((await beat(9 * HOUR)).sounded).toBe(false);
  });

  test("that is fixed within its grace never sounds", async () => {
    const { app, beat } = await watching();
    const pull = app.pull();
    pull.run("failure");
    await beat();
    pull.push().run("success");
    expect(await beat()).toMatchObject({ status: "clear", sounded: false, resolved: [{ pull: 1 }] });
  });

  test("gets a new grace from each push, until it has outlived five", async () => {
    const { app, beat } = await watching();
    const pull = app.pull();
    const failAgain = () => pull.push().run("failure") && beat(40 * MINUTE);
    expect(await sounds(7, failAgain)).toEqual([false, false, false, false, false, true, false]);
    expect(await sounds(4, () => beat())).not.toContain(true);
  });

  test("stalls although a bot keeps adding comments", async () => {
    const { app, beat } = await watching();
    const pull = app.pull();
    const comment = () => pull.thread({ author: "review-bot[bot]" }) && beat(25 * MINUTE);
    expect(await sounds(3, comment)).toEqual([false, false, true]);
  });

  test("sounds if ci.recent runs out before its grace does", async () => {
    const { app, beat } = await watching({ ci: { recent: "45m" } });
    app.run("failure", { branch: "agent/login" });
    expect(await sounds(3, () => beat())).toEqual([false, true, false]);
  });

  test("sounds at once with a grace of 0s", async () => {
    const { app, beat } = await watching({ pulls: { grace: "0s" } });
    app.pull().run("failure");
    expect((await beat(0)).sounded).toBe(true);
  });

  test("goes by GitHub's times on a first beat, which sounds once for all that has stalled", async () => {
    const { app, box, beat } = await watching();
    for (const title of ["Old", "Older"]) app.pull({ title }).run("failure");
    box.clock.advance(3 * HOUR);
    app.pull({ title: "Fresh" }).run("failure");
    const { sent, message } = await beat(MINUTE);
    expect(sent.map(({ silent }) => silent)).toEqual([false]);
    expect(message).toMatch(/New\n.*Old.*\n.*Old.*\n\nBeing worked on\n.*Fresh/);
  });

  test("is one item for a pull request, whose later news is told with its first sound", async () => {
    const { app, beat } = await watching();
    const pull = app.pull();
    pull.run("failure");
    await beat(50 * MINUTE);
    pull.thread();
    const { sounded, message, findings } = await beat(15 * MINUTE);
    expect([sounded, findings.length, message.match(/Fix login/g).length]).toEqual([true, 2, 1]);
    expect(await sounds(3, () => beat())).not.toContain(true);
  });
});

test("one push that broke several workflows is one item", async () => {
  const { app, beat } = await watching();
  app.push();
  for (const workflow of ["CI", "Lint"]) app.run("failure", { workflow });
  const { message, sounded } = await beat();
  expect([sounded, message.split("\n")[0], message.match(/🔴/g).length]).toEqual([true, "Heartbeat: 2 CI failures", 1]);
});

test("old findings fold into one line, and a fresh one stays in view", async () => {
  const { app, box, beat } = await watching();
  for (let count = 0; count < 80; count++) app.pull({ title: "Old" }).thread();
  box.clock.advance(40 * DAY);
  app.pull({ title: "Hotfix" }).run("failure");
  expect((await beat()).message).toContain("Hotfix");
  await beat(2 * HOUR);
  const { message, findings } = await beat();
  expect(message.split("\n")[0]).toBe("Heartbeat: 1 CI failure, 80 older findings");
  expect(message).toContain("Hotfix");
  expect(message).not.toContain(" Old");
  expect(findings).toHaveLength(81);
});

test("a review that is asked of you sounds once, and leaves the all-clear true", async () => {
  const { app, beat } = await watching({ pulls: { authors: ["somebody-else"] } });
  await beat();
  app.pull().requestReview("owner");
  const { message, sounded, status, waiting } = await beat();
  expect([message.split("\n")[0], sounded, status]).toEqual([`${ALL_CLEAR} · 1 review asked`, true, "clear"]);
  expect(waiting).toEqual([
    {
      id: expect.any(String),
      kind: "review",
      repo: "acme/app",
      title: "#1 Fix login",
      url: app.pulls[0].url,
      since: expect.any(String),
    },
  ]);
  expect((await beat(9 * HOUR)).sounded).toBe(false);
});

test("a pull request waits to be merged, silently, if it is your own or claimed", async () => {
  const { app, box, beat } = await watching();
  for (const author of ["owner", "colleague", "colleague"]) app.pull({ author }).run("success");
  await box.run(["workspace", "claim", "acme/app#3", "--as", "app-2"]);
  const { waiting, sounded } = await beat();
  expect([waiting.map(({ kind, title }) => `${kind} ${title}`).sort(), sounded]).toEqual([
    ["merge #1 Fix login", "merge #3 Fix login"],
    false,
  ]);
});

test("a gap that spans days names both", async () => {
  const { box, beat } = await watching({ timezone: "UTC", timeout: "5s" });
  box.clock.set("2027-03-05T17:30Z");
  await beat(0);
  box.clock.set("2027-03-08T08:12Z");
  expect((await beat(0)).message).toContain("No beats Fri 18:00–Mon 08:12");
});

test("a question of 1,000 characters is shown whole, in later messages too", async () => {
  const { box, beat } = await watching();
  const question = `${"Which one? ".repeat(90)}1, 2 or 3?`;
  await box.run(["workspace", "block", question, "--as", "app-2"]);
  for (const _ of [1, 2]) expect((await beat()).message).toContain(question);
});

describe("a mute", () => {
  async function mutedMain(duration) {
    const world = await watching();
    world.app.run("failure");
    const [{ id }] = (await world.beat()).findings;
    mute(contextOf(world.box), id, { duration });
    return world;
  }

  test("with a time holds through flapping, and the failure sounds when it is over", async () => {
    const { app, beat } = await mutedMain("7d");
    const flap = (index) => app.push() && app.run(index % 2 ? "failure" : "success") && beat(HOUR);
    expect(await sounds(6, flap)).not.toContain(true);
    expect(await beat(7 * DAY)).toMatchObject({ sounded: true, findings: [{ muted: false }] });
  });

  test.each(["30d", undefined])(
    "(%s) outlasts lost state, and a repository that leaves the config",
    async (duration) => {
      const { box, beat, configure } = await mutedMain(duration);
      rmSync(box.path("state"), { recursive: true });
      expect(await beat()).toMatchObject({ sounded: false, findings: [{ muted: true }] });
      configure({ repos: [] });
      expect(await beat()).toMatchObject({ resolved: [], dropped: [{ reason: "the config no longer watches it" }] });
      configure({});
      expect(await beat()).toMatchObject({ sounded: false, findings: [{ muted: true }] });
    },
  );

  test("with a time covers a blocker's reason when it comes again, and no other", async () => {
    const { box, beat } = await watching();
    const workspace = (...words) => box.run(["workspace", ...words, "--as", "app-2"]);
    await workspace("block", "needs the key");
    mute(contextOf(box), (await beat()).findings[0].id, { duration: "7d" });
    await workspace("unblock");
    await workspace("block", "needs the key");
    expect((await beat()).sounded).toBe(false);
    await workspace("block", "needs the database");
    expect((await beat()).sounded).toBe(true);
  });
});

describe("printing is not telling", () => {
  test("before the first message of a home", async () => {
    const { app, beat } = await watching({ telegram: { report: "news" } });
    app.run("failure");
    expect((await beat(0, NO_TELEGRAM)).delivery).toBe("off");
    expect(await beat()).toMatchObject({ delivery: "sent", sounded: true });
  });

  test("while the secrets are gone for over a day", async () => {
    const { app, beat } = await watching();
    await beat();
    app.run("failure");
    for (let count = 0; count < 3; count++) await beat(13 * HOUR, NO_TELEGRAM);
    expect((await beat()).sent).toMatchObject([{ silent: false, text: expect.stringContaining("New\n🔴") }]);
  });

  test("except in a home that has no channel", async () => {
    const { app, beat } = await watching({}, NO_TELEGRAM);
    app.run("failure");
    expect([(await beat()).findings[0].isNew, (await beat()).findings[0].isNew]).toEqual([true, false]);
  });
});

test("status does not say all clear above what a partial run found", async () => {
  const { app, box, beat } = await watching({ repos: ["acme/app", "acme/site"] });
  box.github.repo("acme/site").run("success");
  await beat();
  app.run("failure");
  await box.check(["acme/app"]);
  expect((await box.run(["status"])).stdout).toMatch(/^Last beat .*: alert · /);
  expect((await box.run(["status", "--json"])).json).toMatchObject({ status: "alert", lastBeat: { status: "alert" } });
});
