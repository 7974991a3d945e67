import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { crontab, loginctl, systemctl } from "../schedule/stand-ins.ts";
import { DAY, HOUR, sandbox } from "../support/index.ts";

async function installed(scheduler = "cron") {
  const box = await sandbox({ config: { repos: ["acme/app"] } });
  box.github.repo("acme/app");
  const tools = { cron: crontab(box), systemd: systemctl(box), login: loginctl(box) };
  expect((await box.run(["install", "--scheduler", scheduler])).code).toBe(0);
  return { box, ...tools };
}

/** Each line that starts with `sign`, together with the mend under it. */
function marked(report: string, sign: string): string[] {
  return report.split(/\n(?=\S)/).filter((line) => line.startsWith(sign));
}

test("a sound set-up passes, and the doctor changes nothing", async () => {
  const { box } = await installed();
  box.env.HEARTBEAT_PING_URL = box.healthchecks.pingUrl;
  box.write("secrets.env", `${box.read("secrets.env")}HEARTBEAT_PING_URL=${box.healthchecks.pingUrl}\n`);
  expect(await box.run(["workspace", "block", "needs a key", "--as", "app-2"])).toMatchObject({ code: 0 });
  const files = () => box.files().map((file) => [file, box.read(file)]);
  const before = files();

  const { code, stdout } = await box.run(["doctor"]);
  expect(stdout).toContain("app-2");
  expect([...marked(stdout, "✗"), ...marked(stdout, "!")]).toEqual([]);
  expect(code).toBe(0);
  expect(files()).toEqual(before);
  expect(box.telegram.lastMessage).toMatchObject({ text: expect.stringContaining("doctor"), silent: true });
  expect([box.healthchecks.pings, box.telegram.requestsTo("getUpdates")]).toEqual([[], []]);
});

test("an empty home is sent to init", async () => {
  const box = await sandbox({
    env: { GH_TOKEN: undefined, TELEGRAM_BOT_TOKEN: undefined, TELEGRAM_CHAT_ID: undefined },
  });
  expect(await box.run(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringContaining("heartbeat init") });
  expect(box.files(box.userHome)).toEqual([]);
});

const editCrontab = (from, to) => (box, cron) => box.write(cron.path, cron.table().replace(from, to));

function listenDespiteWebhook(box) {
  box.writeConfig({ repos: ["acme/app"], telegram: { listen: true } });
  box.telegram.webhookUrl = "https://example.com/hook";
}

test.each([
  ["a mistyped key", /line 2.*\n.*Did you mean every/, (box) => box.writeConfig("repos: []\nevry: 1h")],
  ["a refused token", /GH_TOKEN in the environment/, (box) => Object.assign(box.github.access, { expiresAt: 1 })],
  ["a missing repository", /acme\/gone/, (box) => box.writeConfig({ repos: ["acme/app", "acme/gone"] })],
  ["a refused bot token", /TELEGRAM_BOT_TOKEN.*BotFather/, (box) => Object.assign(box.telegram, { token: "1:new" })],
  ["a blocked bot", /Unblock the bot/, (box) => Object.assign(box.telegram.chat, { blocked: true })],
  ["a webhook on a listening bot", /webhook.*\n.*telegram.listen/, listenDespiteWebhook],
  ["secrets that others can read", /chmod 600 .*secrets.env/, (box) => chmodSync(box.path("secrets.env"), 0o644)],
  [
    "a variable that only the shell has",
    /lack GH_TOKEN_ACME/,
    (box) => Object.assign(box.env, { GH_TOKEN_ACME: box.github.token }),
  ],
  ["no entry", /No schedule.*\n.*heartbeat install/, editCrontab(/.*/, "")],
  ["an entry that is commented out", /switched off/, editCrontab(/^/, "# ")],
  ["an entry for a heartbeat that has moved", /cannot start heartbeat/, editCrontab("heartbeat.js", "gone.js")],
  ["a changed interval", /no longer matches/, (box) => box.writeConfig({ repos: ["acme/app"], every: "1h" })],
  ["overdue beats", /3 h ago/, (box) => box.clock.advance(3 * HOUR)],
])("%s is the one fault", async (_, words, arrange) => {
  const { box, cron } = await installed();
  arrange(box, cron);
  const { code, stdout } = await box.run(["doctor"]);
  expect(marked(stdout, "✗")).toEqual([expect.stringMatching(words)]);
  expect(stdout).not.toMatch(/planted/i);
  expect(code).toBe(1);
});

test("a stopped timer is a fault", async () => {
  const { box, systemd } = await installed("systemd");
  expect((await box.run(["doctor"])).code).toBe(0);
  systemd.answer("is-active", 3);
  expect(marked((await box.run(["doctor"])).stdout, "✗")).toEqual([
    expect.stringContaining("heartbeat.timer is stopped"),
  ]);
});

test("a token near its end and a silent board are warnings; a hand-written line is a schedule", async () => {
  const { box, cron } = await installed();
  box.write(cron.path, "*/30 * * * * /usr/local/bin/heartbeat check --quiet\n");
  box.github.access.expiresAt = box.clock.now() + 3.5 * DAY;
  const { code, stdout } = await box.run(["doctor"]);
  expect(marked(stdout, "!").join("\n")).toMatch(/expires in 3 d[\s\S]*No agent has ever reported/);
  expect(code).toBe(0);
});

test("a model that is not installed is a fault", async () => {
  const { box } = await installed();
  box.writeConfig({ repos: ["acme/app"], model: { command: "claude" } });
  expect(marked((await box.run(["doctor"])).stdout, "✗")).toEqual([expect.stringContaining("claude is not installed")]);
  box.program("claude", "true");
  expect(marked((await box.run(["doctor"])).stdout, "✗")).toEqual([]);
});
