import { rmSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { faults, HOUR, links, MINUTE, sandbox } from "../support/index.ts";
import { ALL_CLEAR, watching } from "./watching.ts";

const NO_TELEGRAM = { TELEGRAM_BOT_TOKEN: undefined, TELEGRAM_CHAT_ID: undefined };

test("all clear, broken, still broken, mended: every beat reports and only the news sounds", async () => {
  const { box, app, next, telegram } = await watching();
  expect((await box.check()).json).toEqual({
    status: "clear",
    findings: [],
    resolved: [],
    dropped: [],
    waiting: [],
    unchecked: [],
    repos: 1,
    delivery: "sent",
    message: ALL_CLEAR,
  });

  app.run("failure", { job: "unit-tests", step: "Run the suite", log: "building\nerror: expected 200, got 500\n" });
  const broken = await next();
  const [finding] = broken.json.findings;
  expect(broken.code).toBe(0);
  expect(finding).toEqual({
    id: expect.stringMatching(/^[a-z0-9]{5}$/),
    check: "ci",
    repo: "acme/app",
    title: "main · CI › unit-tests › Run the suite",
    url: expect.stringContaining("/acme/app/actions/runs/"),
    since: expect.stringMatching(/^2027-03-01T/),
    isNew: true,
    muted: false,
    branch: "main",
    pull: null,
    workspace: null,
    why: "error: expected 200, got 500",
  });
  expect(telegram.lastMessage.text).toBe(broken.json.message);
  expect(JSON.stringify(links(telegram.lastMessage))).toContain(finding.url);
  expect((await next()).json.findings).toEqual([{ ...finding, isNew: false }]);

  app.run("success");
  expect((await next()).json).toMatchObject({ status: "clear", resolved: [{ id: finding.id }] });
  expect(telegram.messages.map((message) => message.silent)).toEqual([true, false, true, true]);

  expect(box.read("heartbeat.log").split("\n")[1]).toMatch(
    / status=alert repos=1 findings=1 new=1 .* delivery=sent duration=\d+ms$/,
  );
  expect(box.files().filter((file) => statSync(box.path(file)).mode & 0o077)).toEqual([]);
});

test("--dry-run prints, and has no other effect", async () => {
  const { box, app, telegram } = await watching({ telegram: { listen: true } });
  app.run("failure");
  const { code, stdout } = await box.run(["check", "--dry-run"], {
    env: { HEARTBEAT_PING_URL: box.healthchecks.pingUrl },
  });
  expect([code, stdout.split("\n")[0]]).toEqual([0, "Heartbeat: 1 CI failure"]);
  expect(stdout).not.toContain("\x1b");
  expect([box.files(), telegram.requests, box.healthchecks.pings]).toEqual([["config.yaml"], [], []]);
});

test("--exit-status is 3 unless all is clear, and --quiet prints nothing", async () => {
  const { box, app } = await watching();
  expect(await box.run(["check", "--exit-status", "--quiet"])).toMatchObject({ code: 0, stdout: "", stderr: "" });
  app.run("failure");
  expect(await box.run(["check", "--exit-status", "--quiet"])).toMatchObject({ code: 3, stdout: "", stderr: "" });
});

test("without Telegram it prints the report and the way to set it up; --quiet still prints news", async () => {
  const { box, app } = await watching({}, NO_TELEGRAM);
  expect(await box.run(["check"])).toMatchObject({
    code: 0,
    stdout: `${ALL_CLEAR}\n`,
    stderr: expect.stringContaining("heartbeat init"),
  });
  app.run("failure");
  expect((await box.run(["check", "--quiet"])).stdout).toContain("New\n🔴 acme/app main");
  expect((await box.run(["check", "--quiet"])).stdout).toBe("");
});

test("a check in a shell without the Telegram variables takes no news from the phone", async () => {
  const { box, app, next, telegram } = await watching({ telegram: { report: "news" } });
  await box.check();
  app.run("failure");
  expect((await box.check([], { env: NO_TELEGRAM })).json.delivery).toBe("off");
  await next();
  expect(telegram.messages).toMatchObject([{ silent: false }]);
});

test.each([
  [["check"], { TELEGRAM_CHAT_ID: undefined }, "but TELEGRAM_CHAT_ID is not"],
  [["check", "acme"], {}, "owner/name"],
  [["chekc"], {}, "Did you mean check?"],
  [["check", "--jsn"], {}, "Did you mean --json?"],
])("bad usage is exit 2 and sends nothing: %j %j", async (parameters, env, message) => {
  const { box, telegram } = await watching();
  expect(await box.run(parameters, { env })).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
  expect(telegram.messages).toEqual([]);
});

test.each([
  ["no config", "notes.txt", "There is no config", 0],
  ["a config.yml", "config.yml", "Rename it to config.yaml", 1],
])("a first check with %s says what to do", async (_, file, message, sent) => {
  const box = await sandbox();
  box.write(file, "repos: []");
  expect(await box.run(["check"])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(box.telegram.messages).toHaveLength(sent);
});

test("a red branch that gets a pull request, and loses it, sounds once and is never called resolved", async () => {
  const { box, app, next, telegram } = await watching({ pulls: { grace: "0s" } });
  app.run("failure", { branch: "agent/login" });
  const [{ id }] = (await box.check()).json.findings;
  const pull = app.pull({ branch: "agent/login" });
  expect((await next()).json).toMatchObject({ findings: [{ id, title: expect.stringMatching(/^#1 /) }], resolved: [] });
  pull.state = "CLOSED";
  expect((await next()).json).toMatchObject({ findings: [{ id }], resolved: [] });
  expect(telegram.messages.map((message) => message.silent)).toEqual([false, true, true]);
});

test("a run over some repositories names its scope, leaves the others alone and does not ping", async () => {
  const { box, app, telegram } = await watching({ repos: ["acme/app", "acme/site"] });
  box.github.repo("acme/site").run("success");
  app.run("failure");
  await box.check();
  await box.check(["acme/site"], { env: { HEARTBEAT_PING_URL: box.healthchecks.pingUrl } });
  expect([telegram.lastMessage.text, box.healthchecks.pings]).toEqual([`${ALL_CLEAR} in acme/site only`, []]);
  expect((await box.check()).json.findings).toMatchObject([{ repo: "acme/app", isNew: false }]);
});

test("checks that a token cannot see rule out an all-clear, never sound, and hold up no resolution", async () => {
  const { box, app, next, telegram } = await watching();
  box.github.access.fineGrainedFor = "acme";
  app.run("success");
  app.run("cancelled", { workflow: "Lint" });
  app.head().checkRun("Deploy", "failure");
  const pull = app.pull();
  pull.run("failure");
  expect((await box.check()).json).toMatchObject({ findings: [{ check: "ci" }], unchecked: [{ check: "ci" }] });

  pull.push().run("success");
  expect((await next()).json).toMatchObject({ status: "incomplete", findings: [], resolved: [{ check: "ci" }] });
  expect(telegram.lastMessage).toMatchObject({ silent: true, text: expect.stringContaining("a classic token") });
  await next();
  expect(telegram.lastMessage.silent).toBe(true);

  box.env.GH_TOKEN = box.github.addToken("ghp_classic").token;
  const { json } = await next();
  expect(json).toMatchObject({ status: "alert", unchecked: [], message: expect.stringContaining("main · Deploy") });
});

test("a failure that a token can no longer see is not resolved when the cache is lost", async () => {
  const { box, app, next } = await watching();
  box.github.access.fineGrainedFor = "acme";
  app.head().checkRun("Deploy", "failure");
  const [{ id }] = (await box.check()).json.findings;
  app.run("cancelled", { workflow: "Lint" });
  rmSync(box.path("state/cache/github.json"));
  expect((await next()).json).toMatchObject({ findings: [{ id }], resolved: [] });
  app.run("success", { commit: app.push() });
  app.run("success", { workflow: "Lint" });
  // The token cannot tell whether that app ran on the new commit, so there is no ✅.
  expect((await next()).json).toMatchObject({ status: "clear", resolved: [], dropped: [{ id }] });
});

test("a hang ends at the deadline, with the rest reported", async () => {
  const { box } = await watching({ repos: ["acme/app", "acme/site"], timeout: "6s" });
  box.github.repo("acme/site").run("failure");
  box.github.fail(faults.hang, { on: "/repos/acme/app/" });
  expect((await box.check([], { collectGarbage: true })).json).toMatchObject({
    findings: [{ repo: "acme/site" }],
    unchecked: [{ check: "ci", repo: "acme/app" }],
    delivery: "sent",
  });
});

describe("watching the watcher", () => {
  test("a broken config reaches the phone once, at the hours of the last good one, and resolves nothing", async () => {
    const { box, app, next, telegram } = await watching({ activeHours: "08:00-22:00" });
    app.run("failure");
    await box.check();
    box.writeConfig("repos: [acme/app]\nevry: 30m\n");
    expect(await next(14 * HOUR)).toMatchObject({ code: 2, json: { delivery: "held", resolved: [] } });

    const morning = await next(9 * HOUR);
    expect(morning.stderr).toMatch(/config\.yaml, line 2: unknown key "evry".\nDid you mean every\?/);
    expect(telegram.lastMessage).toMatchObject({
      silent: false,
      text: expect.stringContaining('line 2: unknown key "evry"'),
    });
    await next();
    expect(telegram.lastMessage.silent).toBe(true);

    box.writeConfig({ repos: ["acme/app"] });
    expect((await next()).json).toMatchObject({ findings: [{ isNew: false }], unchecked: [] });
  });

  test("a config that is gone is told, and the clone that the beat starts in does not stand in for it", async () => {
    const { box, telegram } = await watching();
    const cwd = await box.clone("dotfiles", `${box.github.url}/acme/app.git`);
    await box.check();
    rmSync(box.path("config.yaml"));
    expect(await box.check([], { cwd })).toMatchObject({ code: 2, json: { status: "incomplete" } });
    expect(telegram.lastMessage).toMatchObject({ silent: false, text: expect.stringContaining("config.yaml is gone") });
  });

  test("a gap is named once, silently", async () => {
    const { box, next, telegram } = await watching({ timezone: "Europe/Oslo" });
    await box.check();
    await next(9 * HOUR);
    expect(telegram.lastMessage).toMatchObject({ silent: true, text: `${ALL_CLEAR}\n\nNo beats 10:30–19:00` });
    expect((await next()).json.message).toBe(ALL_CLEAR);
  });

  test("a beat after a gap waits for the network, and any other does not", async () => {
    const { box, next } = await watching();
    await box.check();
    box.github.fail(faults.reset, { on: "/rate_limit", times: 2 });
    await next();
    expect(box.github.requestsTo("/rate_limit")).toHaveLength(0);
    expect((await next(5 * HOUR)).json.status).toBe("clear");
    expect(box.github.requestsTo("/rate_limit")).toHaveLength(3);
  });

  test("the ping tells of delivered, held and failed beats", async () => {
    const { box, next, telegram } = await watching({ activeHours: "09:00-10:00" });
    box.env.HEARTBEAT_PING_URL = box.healthchecks.pingUrl;
    await box.check();
    telegram.chat.blocked = true;
    await next();
    await next();
    expect(box.healthchecks.pings).toEqual(["success", "fail", "success"]);
  });

  test.each([
    ["an unknown check", (url) => `${url}-gone`, "OK (not found)"],
    ["no address", () => "my-check-name", "is not a web address"],
  ])("a ping to %s is logged and fails nothing", async (_, address, logged) => {
    const { box } = await watching();
    expect((await box.check([], { env: { HEARTBEAT_PING_URL: address(box.healthchecks.pingUrl) } })).code).toBe(0);
    expect(box.read("heartbeat.log")).toContain(logged);
  });

  test("the log rotates", async () => {
    const { box, next } = await watching();
    box.write("heartbeat.log", "old\n".repeat(200_000));
    await next(MINUTE);
    expect([box.read("heartbeat.log").split("\n").length, box.read("heartbeat.log.1").length]).toEqual([2, 800_000]);
  });
});
