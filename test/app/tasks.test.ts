import { statSync } from "node:fs";
import { assert, describe, expect, test } from "vitest";
import { createContext } from "../../src/app/context.ts";
import { listTasks } from "../../src/app/tasks/list.ts";
import { runDueTasks } from "../../src/app/tasks/tasks.ts";
import { findHome } from "../../src/config/home.ts";
import { loadConfig } from "../../src/config/load.ts";
import { telegramFaults } from "../support/index.ts";
import { agentBox, beat, lastReport, REFLECTION, texts, writeTasks } from "./agent-box.ts";

const WATER = "## Water\nwhen: daily at 19:00\n\nThe fern, too.\n";
const WATERED = ["⏰ Water\n\nThe fern, too."];

describe("a beat", () => {
  test("runs a task once a slot, with a sound, after its own message", async () => {
    const box = await agentBox({ tasks: WATER });
    expect(await beat(box, "03-01T18:30")).toEqual([]);
    expect(await beat(box, "03-01T19:00")).toMatchObject([{ text: WATERED[0], silent: false, forceReply: false }]);
    expect(box.telegram.lastMessage.text).toBe(WATERED[0]);
    expect(await beat(box, "03-01T19:30")).toEqual([]);
    expect(await texts(beat(box, "03-02T19:00"))).toEqual(WATERED);
  });

  test.each([
    ["spring", "03-28", ["00:30", "01:00", "01:30", "02:00"], "01:00"],
    ["autumn", "10-31", ["00:00", "00:30", "01:00", "01:30"], "00:30"],
  ])("runs a daily task once on the %s night of daylight saving", async (_, day, times, expected) => {
    const tasks = "## Backup\nwhen: daily at 2:30";
    const box = await agentBox({ tasks, config: { timezone: "Europe/Oslo" }, now: `2027-${day}T00:00Z` });
    const ran = [];
    for (const time of times) ran.push(...(await beat(box, `${day}T${time}`)).map(() => time));
    expect(ran).toEqual([expected]);
  });

  test("runs no slot from before a task was added or moved, and loses none to an edit of its text", async () => {
    const box = await agentBox({ tasks: WATER, now: "2027-03-01T19:10Z" });
    expect(await beat(box, "03-01T19:30")).toEqual([]);
    writeTasks(box, WATER.replace("19:00", "19:15"));
    expect(await beat(box, "03-01T20:00")).toEqual([]);
    box.clock.set("2027-03-02T19:20Z");
    writeTasks(box, "## Water\nwhen: Daily at 7:15pm\nNot the cactus.");
    expect(await texts(beat(box, "03-02T19:30"))).toEqual(["⏰ Water\n\nNot the cactus."]);
  });

  test("outside active hours runs only tasks with a time of their own", async () => {
    const box = await agentBox({ tasks: `${WATER}## Stretch\nwhen: every 1h`, config: { activeHours: "08:00-19:00" } });
    expect(await texts(beat(box, "03-01T19:00"))).toEqual(WATERED);
    expect(await texts(beat(box, "03-02T08:00"))).toEqual(["⏰ Stretch"]);
  });

  test("leaves a task due while it cannot be sent", async () => {
    const box = await agentBox({ tasks: WATER });
    box.telegram.fail(telegramFaults.badRequest("not now"), { on: "sendMessage", skip: 1, times: 1 });
    expect(await beat(box, "03-01T19:00")).toEqual([]);
    expect(await texts(beat(box, "03-01T19:30"))).toEqual(WATERED);
    expect(await beat(box, "03-01T20:00")).toEqual([]);
    expect(lastReport(box)).not.toContain("failed");
  });

  test.each(["ENOSPC", "EROFS"])("on %s runs nothing that it could not record", async (disk) => {
    const box = await agentBox({ tasks: WATER });
    await beat(box);
    expect(await beat(box, "03-01T19:00", { disk })).toEqual([]);
    expect(await texts(beat(box, "03-01T19:30"))).toEqual(WATERED);
  });

  test("repeats nothing when the clock is set back, and recovers from one that was far ahead", async () => {
    const box = await agentBox({ tasks: WATER });
    expect(await texts(beat(box, "03-01T19:00"))).toEqual(WATERED);
    expect([...(await beat(box, "03-01T18:30")), ...(await beat(box, "03-01T19:00"))]).toEqual([]);
    await beat(box, "12-01T19:00");
    expect(await texts(beat(box, "03-02T19:00"))).toEqual(WATERED);
  });

  test("names each task that cannot work, with its line and mend, and runs the others", async () => {
    const tasks = `## Bad\nwhen: teatime\n${REFLECTION}## Ponder\nwhen: hourly\ndo: think\n${WATER}`;
    const box = await agentBox({ tasks, config: { telegram: { listen: false } } });
    expect(await texts(beat(box, "03-01T19:00"))).toEqual(WATERED);
    expect(lastReport(box)).toMatch(/line 2 \(Bad\).*teatime.*every 2h/);
    expect(lastReport(box)).toMatch(/line 3 \(Evening reflection\).*telegram\.listen/);
    expect(lastReport(box)).toMatch(/line 8 \(Ponder\).*model:/);
  });

  test("names a file that it cannot read, and still reports", async () => {
    const box = await agentBox();
    box.write("agent/HEARTBEAT.md", Buffer.from(`\uFEFF${WATER}`, "utf16le"));
    await beat(box);
    expect(lastReport(box)).toMatch(/all clear.*Save it again as UTF-8/s);
  });

  test("runs no task in a dry run, and keeps --json clean without Telegram", async () => {
    const box = await agentBox({ tasks: WATER, env: { TELEGRAM_BOT_TOKEN: undefined, TELEGRAM_CHAT_ID: undefined } });
    box.clock.set("2027-03-01T19:00:05Z");
    expect((await box.check(["--dry-run"])).stderr).not.toContain("fern");
    expect(await box.check()).toMatchObject({ json: { delivery: "off" }, stderr: expect.stringContaining("fern") });
  });

  test("sends no secret that was pasted into a task", async () => {
    const box = await agentBox();
    writeTasks(box, `## Rotate\nwhen: hourly\n${box.github.token}`);
    expect(await texts(beat(box, "03-01T19:00"))).toEqual(["⏰ Rotate\n\n[secret]"]);
  });
});

describe("with pulses", () => {
  /** Runs the due tasks in this process, and gives what they said. */
  async function due(box, time, isPulse, say = () => {}) {
    const said = [];
    const home = findHome(box.env);
    const channel = { say: async ({ text, sound }) => void said.push(say() ?? (sound ? text : `${text} (silent)`)) };
    const context = { ...createContext(box.env), now: () => Date.parse(`2027-03-01T${time}Z`) };
    const run = { ...context, config: loadConfig(home), channel, signal: new AbortController().signal, log() {} };
    await runDueTasks(run, { isPulse });
    return said;
  }

  test("a task runs at its minute, and `every heartbeat` only at whole beats", async () => {
    const box = await agentBox({ tasks: "## Tea\nwhen: daily at 19:15\n## Look\nwhen: every heartbeat" });
    expect(await due(box, "19:00:01", false)).toEqual(["⏰ Look (silent)"]);
    expect(await due(box, "19:14:59", true)).toEqual([]);
    expect(await due(box, "19:15:09", true)).toEqual(["⏰ Tea"]);
    const written = statSync(box.path("state/tasks.json"));
    expect(await due(box, "19:16:00", true)).toEqual([]);
    expect(statSync(box.path("state/tasks.json"))).toMatchObject({ ino: written.ino, mtimeMs: written.mtimeMs });
    expect(await due(box, "19:30:01", false)).toEqual(["⏰ Look (silent)"]);
  });

  test("a send that failed waits for the next whole beat", async () => {
    const box = await agentBox({ tasks: WATER });
    await due(box, "19:00:01", true, () => assert.fail("no answer"));
    expect(await due(box, "19:01:01", true)).toEqual([]);
    expect(await due(box, "19:30:01", false)).toEqual(WATERED);
  });
});

describe("heartbeat tasks", () => {
  test("what looks meant to run is named in one message, and always by list and doctor", async () => {
    const markdown = "## Morning briefing (8am)\n- Read the news\n";
    const box = await agentBox({ tasks: markdown });
    const named = /Morning briefing \(8am\).*"when: daily at 8am"/s;
    await beat(box);
    expect(lastReport(box)).toMatch(named);
    writeTasks(box, `# Mine\n\n${markdown}`);
    await beat(box, "03-01T18:30");
    expect(lastReport(box)).not.toContain("Morning");
    expect((await box.run(["tasks", "list"])).stdout).toMatch(named);
    expect((await box.run(["doctor"])).stdout).toMatch(named);
  });

  test("list warns where think tasks need more calls than a day allows", async () => {
    const tasks = "tasks:\n- name: inbox\n  interval: 30m\n  prompt: Look\n";
    const box = await agentBox({ tasks, config: { model: {} } });
    expect(await box.run(["tasks", "list", "--json"])).toMatchObject({
      json: [{ name: "inbox", when: "every 30m", do: "think", problem: null }],
      stderr: expect.stringContaining("48 calls a day, and model.dailyCalls allows 12"),
    });
    box.writeConfig({ repos: [], model: { dailyCalls: 48 } });
    expect(listTasks(createContext(box.env)).shortage).toBeNull();
  });

  test("ask is a fault on a channel that cannot listen", async () => {
    const box = await agentBox({ tasks: REFLECTION, config: { channel: "ntfy" } });
    expect(listTasks(createContext(box.env)).rows).toMatchObject([
      { next: null, problem: expect.stringMatching(/needs a Telegram chat.*ntfy.*do: send/) },
    ]);
  });

  test("list shows the beat that will really run each task", async () => {
    const tasks = "## Walk\nwhen: daily at 7:10pm\n## Stretch\nwhen: every 2h\n## Bad\nwhen: daily at 7\n";
    const box = await agentBox({ tasks, config: { every: "1h", activeHours: "09:00-19:00" } });
    expect((await box.run(["tasks", "list", "--json"])).json).toEqual([
      { name: "Walk", line: 1, when: "daily at 7:10pm", do: "send", next: "2027-03-01T20:00:00.000Z", problem: null },
      { name: "Stretch", line: 3, when: "every 2h", do: "send", next: "2027-03-02T09:00:00.000Z", problem: null },
      { name: "Bad", line: 6, when: null, do: null, next: null, problem: expect.stringContaining("7am or 7pm") },
    ]);
    const { stdout } = await box.run(["tasks", "list"]);
    expect(stdout).toContain("Stretch (line 3)\n  send, every 2h\n  next: Tue 2027-03-02 09:00, in 14 h\n");
    expect(stdout).toContain("Tasks run only at beats");
    expect(box.exists("state")).toBe(false);
  });

  test("list says so when there is no task", async () => {
    const box = await agentBox();
    expect((await box.run(["tasks", "list"])).stdout).toMatch(/^No tasks in .*HEARTBEAT\.md.*agent init/s);
    expect((await box.run(["tasks", "list", "--json"])).json).toEqual([]);
  });

  test("run sends a task now and leaves its slot", async () => {
    const box = await agentBox({ tasks: REFLECTION });
    expect(await box.run(["tasks", "run", "evening", "REFLECTION"])).toMatchObject({ code: 0 });
    expect(box.telegram.messages).toMatchObject([{ forceReply: true }]);
    expect(await beat(box, "03-01T19:00")).toHaveLength(1);
  });

  test.each([
    ["Wine", 2, /No task is called "Wine".*"Water"/s],
    ["Bad", 2, /line 6 \(Bad\).*every 2h/s],
    ["Water", 1, /blocked by the user/],
  ])("run %s explains why it cannot", async (name, code, message) => {
    const box = await agentBox({ tasks: `${WATER}## Bad\nwhen: never` });
    box.telegram.chat.blocked = true;
    expect(await box.run(["tasks", "run", name])).toMatchObject({ code, stderr: expect.stringMatching(message) });
  });
});
