import { statSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { crontab } from "../schedule/stand-ins.ts";
import { FakeSlack, sandbox, serve } from "../support/index.ts";
import { CTRL_C, DOWN, ENTER, TAB, typist } from "./typist.ts";

const GREETING = "Heartbeat will report to this chat.";
const ALL_CLEAR = "Heartbeat: all clear (CI ok, 0 PR comments, 0 blockers)";

async function newUser(env = {}) {
  const box = await sandbox({ env: { TELEGRAM_CHAT_ID: undefined, ...env } });
  for (const name of ["acme/app", "acme/site"]) box.github.repo(name);
  return box;
}

const texts = (box) => box.telegram.messages.map(({ text }) => text);
const config = (box) => parse(box.read("config.yaml"));
const pairingCode = (text: string) => /\?start=(\w+)/.exec(text)[1];

describe("with flags", () => {
  test("a shared bot is never polled, and a bare cron line works afterwards", async () => {
    const box = await newUser();
    const flags = ["--chat-id", "4242", "--timezone", "europe/oslo", "--active-hours", "0:00-24:00"];
    const { code, stdout } = await box.run(["init", "https://github.com/acme/app.git", "acme/s*", ...flags]);

    expect(code).toBe(0);
    expect(stdout).toContain("workspace block");
    expect(stdout).toContain("Nothing is scheduled yet");
    expect(config(box)).toMatchObject({
      repos: ["acme/app", "acme/s*"],
      timezone: "Europe/Oslo",
      activeHours: "00:00-24:00",
      telegram: { listen: false },
    });
    const [, schema] = /^# yaml-language-server: \$schema=(.*)/.exec(box.read("config.yaml"));
    expect(JSON.parse(box.read(schema)).properties).toHaveProperty("repos");
    expect([".", "config.yaml", "secrets.env"].map((file) => statSync(box.path(file)).mode & 0o777)).toEqual([
      0o700, 0o600, 0o600,
    ]);

    const shellOnly = Object.keys(box.env).filter((name) => /^(GH|GITHUB|TELEGRAM|HEARTBEAT)_/.test(name));
    await box.run(["check"], { env: Object.fromEntries(shellOnly.map((name) => [name, undefined])) });
    expect(texts(box)).toEqual([GREETING, ALL_CLEAR, ALL_CLEAR]);
    expect(box.telegram.requestsTo("getUpdates")).toEqual([]);
  });

  test("--listen pairs with the chat that knows the code, and no other", async () => {
    const box = await newUser();
    const { table } = crontab(box);
    const stranger = box.telegram.addChat({ id: 999 });
    const group = box.telegram.addChat({ id: -5, topics: [12] });
    for (let count = 0; count < 101; count++) stranger.say("/start 0123456789ab");
    const running = box.run(["init", "acme/app", "--listen", "--scheduler", "cron"]);
    let printed = "";
    running.child.stdout.on("data", (chunk) => {
      printed += chunk;
    });
    const code = await vi.waitFor(() => pairingCode(printed), 60_000);
    group.say(`/start@${box.telegram.bot.username} ${code}`, { topic: 12 });

    expect((await running).code).toBe(0);
    expect(config(box).telegram).toMatchObject({ listen: true, topic: 12 });
    expect(box.telegram.messages).toMatchObject([GREETING, ALL_CLEAR].map((text) => ({ text, chatId: -5, topic: 12 })));
    expect(table()).toContain("check --quiet");
  });

  test("what the user wrote stays, byte for byte", async () => {
    const box = await newUser();
    const written = "# mine\r\nrepos: [acme/site]\r\n";
    box.writeConfig(written);
    box.write("secrets.env", `GITHUB_TOKEN=${box.github.token}\n`);
    const { code, stderr } = await box.run(["init", "acme/app", "--chat-id", "4242"]);
    expect(code).toBe(0);
    expect(stderr).toContain("are not used");
    expect(box.read("config.yaml")).toBe(written);
    expect(box.read("secrets.env")).toMatch(/^GITHUB_TOKEN=.*\n(?![\s\S]*GH_TOKEN)/);
    expect((await box.run(["init", "--chat-id", "7"])).stderr).toContain("names another chat");
  });

  test.each([
    ["no repository", "--chat-id 4242", {}, "heartbeat init acme/app"],
    ["a bad repository", "app", {}, "owner/name"],
    ["a bad zone", "acme/app --timezone Mars", {}, "Europe/Oslo"],
    ["bad hours", "acme/app --active-hours 9-5", {}, "08:00-22:00"],
    ["a pulse without a unit", "acme/app --pulse 1", {}, "like 1m"],
    ["a pulse that cannot be scheduled", "acme/app --pulse 10s --install", {}, "heartbeat watch"],
    ["a chat id for another channel", "acme/app --channel ntfy --chat-id 1", {}, "are for Telegram"],
    ["no chat", "acme/app", {}, "--chat-id"],
    ["an unknown chat", "acme/app --chat-id 1", {}, "chat not found"],
    ["no GitHub token", "acme/app", { GH_TOKEN: undefined }, "gh auth login"],
    ["a refused GitHub token", "acme/app", { GH_TOKEN: "ghp_revoked" }, "GH_TOKEN in the environment"],
    ["no bot token", "acme/app", { TELEGRAM_BOT_TOKEN: undefined }, "BotFather"],
    ["a refused bot token", "acme/app", { TELEGRAM_BOT_TOKEN: "1:revoked" }, "TELEGRAM_BOT_TOKEN in the environment"],
  ])("%s is refused, and nothing is written or polled", async (_, parameters, env, words) => {
    const box = await newUser(env);
    const { code, stderr } = await box.run(["init", ...parameters.split(" ")]);
    expect(stderr).toContain(words);
    expect(code).not.toBe(0);
    expect([box.files(), box.telegram.requestsTo("getUpdates")]).toEqual([[], []]);
  });
});

describe("with prompts", () => {
  test("install leads from an empty home through pairing to a schedule", async () => {
    const box = await newUser({ GH_TOKEN: undefined, TELEGRAM_BOT_TOKEN: undefined });
    const { table } = crontab(box);
    const user = typist(box, ["install", "--scheduler", "cron"]);
    await user.answer("GitHub token", box.github.token, ENTER);
    await user.answer("Which repositories", "site", TAB, ENTER);
    await user.answer("Bot token", "1:mistyped", ENTER);
    await user.see("Telegram refused that token");
    await user.answer("Bot token", `bot${box.telegram.token} `, ENTER);
    await user.answer("Does any other program", ENTER);
    box.telegram.chat.say(`/start ${pairingCode(await user.see("Waiting"))}`);
    await user.answer("Time zone", "Asia/Tokyo", ENTER);
    await user.answer("Hours in which", ENTER);
    await user.answer("every minute", "y");

    const { code, screen } = await user.end();
    expect(code).toBe(0);
    expect(screen).not.toMatch(/planted/i);
    expect(config(box)).toMatchObject({ repos: ["acme/site"], timezone: "Asia/Tokyo", telegram: { listen: true } });
    expect(texts(box)).toEqual([GREETING, ALL_CLEAR]);
    expect(config(box).pulse).toBe("1m");
    expect(table()).toContain("check --quiet --pulse");
  });

  test("an address is asked for until it takes a message, and each agent program is offered last", async () => {
    const box = await newUser();
    const slack = await serve(new FakeSlack());
    for (const program of ["claude", "codex"]) box.program(program, "true");
    const answered = ["--timezone", "UTC", "--active-hours", "8-22", "--no-pulse", "--no-install"];
    const user = typist(box, ["init", "acme/app", "--channel", "slack", ...answered]);
    await user.answer("Slack address", `${slack.address}x`, ENTER);
    await user.see("no_service");
    await user.answer("Slack address", slack.address, ENTER);
    await user.answer("Connect Claude Code", "y");
    await user.see("Claude Code is connected");
    await user.answer("Connect Codex", ENTER);

    const { code, screen } = await user.end();
    expect(code).toBe(0);
    expect(screen).not.toMatch(/planted|Codex is connected/i);
    expect(config(box)).toMatchObject({ channel: "slack" });
    expect(slack.messages.map(({ text }) => text)).toEqual([GREETING, ALL_CLEAR]);
  });

  test("a shared bot's chat is asked for until a message arrives, even outside the active hours", async () => {
    const box = await newUser();
    const hour = (new Date().getUTCHours() + 6) % 23;
    const user = typist(box, ["init"]);
    await user.answer("Which repositories", TAB, ENTER);
    await user.answer("Repositories to watch", "acme/app, acme/{site,app}", ENTER);
    await user.answer("Does any other program", DOWN, ENTER);
    await user.answer("Chat id", "1", ENTER);
    await user.see("chat not found");
    await user.answer("Chat id", "4242", ENTER);
    await user.answer("Time zone", ENTER);
    await user.answer("Hours in which", `${hour}:00-${hour}:30`, ENTER);
    await user.answer("every minute", ENTER);
    await user.answer("on a schedule", "n");

    expect((await user.end()).code).toBe(0);
    expect(config(box)).toMatchObject({ repos: ["acme/app", "acme/{site,app}"], telegram: { listen: false } });
    expect(config(box)).not.toHaveProperty("timezone");
    expect(config(box)).not.toHaveProperty("pulse");
    expect(texts(box)).toEqual([GREETING, ALL_CLEAR]);
    expect(box.telegram.requestsTo("getUpdates")).toEqual([]);
  });

  test("a bot with a webhook turns out to be shared, and Ctrl-C at the last question leaves no file", async () => {
    const box = await newUser();
    box.telegram.webhookUrl = "https://example.com/hook";
    const user = typist(box, ["init", "acme/app", "--listen", "--timezone", "UTC", "--active-hours", "8-22"]);
    await user.see("will only send");
    await user.answer("Chat id", "4242", ENTER);
    await user.answer("every minute", ENTER);
    await user.answer("on a schedule", CTRL_C);
    expect(await user.end()).toMatchObject({ code: 130, screen: expect.stringContaining("Nothing was saved") });
    expect(box.files(box.userHome)).toEqual([]);
  });
});
