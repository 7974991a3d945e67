import { chmodSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { runBeat } from "../../src/app/beat/beat.ts";
import { createContext } from "../../src/app/context.ts";
import { runPulse } from "../../src/app/pulse/pulse.ts";
import { defaultConfig } from "../../src/config/schema.ts";
import { beatCommand } from "../../src/schedule/command.ts";
import { diagnose } from "../../src/setup/doctor/doctor.ts";
import { schedulersOf } from "../../src/setup/install/install.ts";
import { describeJob } from "../../src/setup/install/job.ts";
import { keepVariables } from "../../src/setup/install/variables.ts";
import { crontab, loginctl, systemctl } from "../schedule/stand-ins.ts";
import { BINARY, DAY, HOUR, sandbox } from "../support/index.ts";

const contextOf = (box) => ({ ...createContext(box.env), now: () => box.clock.now() });

/** What `install` leaves, made in this process, which is several times faster. */
async function installed(scheduler = "cron") {
  const box = await sandbox({ config: { repos: ["acme/app"] } });
  box.github.repo("acme/app");
  vi.stubEnv("HOME", box.userHome);
  onTestFinished(() => void vi.unstubAllEnvs());
  const tools = { cron: crontab(box), systemd: systemctl(box), login: loginctl(box) };
  const context = contextOf(box);
  const beat = beatCommand({ node: process.execPath, script: BINARY, home: box.home, programs: [], env: box.env });
  await keepVariables(context, defaultConfig());
  await runBeat(context, { repos: [], dryRun: false });
  await schedulersOf(context)[scheduler].install(describeJob(beat, defaultConfig()));
  return { box, ...tools };
}

/** Each fault, with its mend on a second line. */
async function faultsOf(box): Promise<string[]> {
  const faults = [];
  for await (const { verdict } of diagnose(contextOf(box))) {
    if (verdict.level === "fault") faults.push(`${verdict.text}\n${verdict.mend}`);
  }
  return faults;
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
  ["secrets that git could commit", /git clone that does not ignore/, (box) => box.clone(".")],
  ["no entry", /No schedule.*\n.*heartbeat install/, editCrontab(/.*/, "")],
  ["an entry that is commented out", /switched off/, editCrontab(/^/, "# ")],
  ["an entry for a heartbeat that has moved", /cannot start heartbeat/, editCrontab("heartbeat.js", "gone.js")],
  ["a changed interval", /no longer matches/, (box) => box.writeConfig({ repos: ["acme/app"], every: "1h" })],
  ["overdue beats", /3 h ago/, (box) => box.clock.advance(3 * HOUR)],
])("%s is the one fault", async (_, words, arrange) => {
  const { box, cron } = await installed();
  await arrange(box, cron);
  const faults = await faultsOf(box);
  expect(faults).toEqual([expect.stringMatching(words)]);
  expect(faults.join()).not.toMatch(/planted/i);
});

test("a pulse that no scheduler keeps is sent to watch, and is no fault once pulses run", async () => {
  const { box, cron } = await installed();
  box.writeConfig({ repos: ["acme/app"], pulse: "10s" });
  expect(await faultsOf(box)).toEqual([expect.stringMatching(/pulse of 10 s.*\n.*heartbeat watch/)]);
  box.write(cron.path, "");
  expect(await faultsOf(box)).toEqual([expect.stringMatching(/No schedule.*\n.*heartbeat watch/)]);
  await runPulse(contextOf(box));
  expect(await faultsOf(box)).toEqual([]);
});

test("a stopped timer is a fault", async () => {
  const { box, systemd } = await installed("systemd");
  expect(await faultsOf(box)).toEqual([]);
  systemd.answer("is-active", 3);
  expect(await faultsOf(box)).toEqual([expect.stringContaining("heartbeat.timer is stopped")]);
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
  expect(await faultsOf(box)).toEqual([expect.stringContaining("claude is not installed")]);
  box.program("claude", `echo '{"type":"result","subtype":"success","is_error":false,"result":"HEARTBEAT_OK"}'`);
  expect(await faultsOf(box)).toEqual([]);
});
