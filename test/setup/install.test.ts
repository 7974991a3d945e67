import { chmodSync, cpSync, statSync, symlinkSync } from "node:fs";
import { parse } from "plist";
import { describe, expect, test } from "vitest";
import { cronCommand, crontab, launchctl, loginctl, systemctl } from "../schedule/stand-ins.ts";
import { faults, PROJECT, sandbox } from "../support/index.ts";

const ALL_CLEAR = "Heartbeat: all clear (CI ok, 0 PR comments, 0 blockers)";
const OTHER_ENTRIES = "MAILTO=owner\n\n# backups\n15 3 * * * backup --heartbeat\n";
const LAUNCHD = ["install", "--scheduler", "launchd"];
const CRON = ["install", "--scheduler", "cron"];
const SYSTEMD = ["install", "--scheduler", "systemd"];
const onLinux = test.skipIf(process.platform === "darwin");

async function setUp(config = {}) {
  const box = await sandbox({ config: { repos: ["acme/app"], ...config } });
  box.github.repo("acme/app");
  return box;
}

describe("cron", () => {
  test("the line works alone, is added once, and is all that uninstall removes", async () => {
    const box = await setUp();
    const { table } = crontab(box, OTHER_ENTRIES);
    const first = await box.run(CRON);
    expect(first).toMatchObject({ code: 0, stderr: "" });
    expect(first.stdout).toContain(ALL_CLEAR);

    box.writeConfig({ repos: ["acme/app"], every: "2h" });
    await box.run(CRON);
    const line = table().slice(OTHER_ENTRIES.length);
    expect(table()).toBe(OTHER_ENTRIES + line);
    expect(line).toMatch(/^0 \*\/2 \* \* \* .* check --quiet >\/dev\/null 2>&1 #.*\n$/);
    expect(line).not.toMatch(/planted/i);

    await box.exec("env", ["-i", "/bin/sh", "-c", cronCommand(line)]);
    expect(box.telegram.messages.map(({ text }) => text)).toEqual([ALL_CLEAR, ALL_CLEAR, ALL_CLEAR]);

    expect((await box.run(["uninstall"])).stdout).toContain("Removed the cron schedule");
    expect(table()).toBe(OTHER_ENTRIES);
    expect(await box.run(["uninstall"])).toMatchObject({ code: 0, stdout: "No schedule is installed.\n" });
  });

  test("two homes keep a line each", async () => {
    const box = await setUp();
    const { table } = crontab(box);
    const env = { HEARTBEAT_HOME: `${box.root}/work` };
    box.write(`${box.root}/work/config.yaml`, "repos: []");
    await box.run(CRON, { env });
    const workLine = table();
    await box.run(CRON);
    await box.run(["uninstall"]);
    expect(workLine).toContain(`${box.root}/work`);
    expect(table()).toBe(workLine);
  });

  test("a table that cannot be read is not taken for an empty one", async () => {
    const box = await setUp();
    box.program(
      "crontab",
      `[ "$1" = -l ] || touch "$HOME/written"; echo "crontabs/user: Permission denied" >&2; exit 1`,
    );
    for (const parameters of [CRON, ["uninstall"]]) {
      expect(await box.run(parameters)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("Permission denied"),
      });
    }
    expect(box.exists(`${box.userHome}/written`)).toBe(false);
  });

  test("a table in another encoding is left whole", async () => {
    const box = await setUp();
    const { table } = crontab(box, Buffer.from("0 3 * * * backup café\n", "latin1"));
    expect(await box.run(CRON)).toMatchObject({ code: 1, stderr: expect.stringContaining("not UTF-8") });
    expect(table()).not.toContain("heartbeat");
  });

  onLinux("a missing daemon and a hand-written line are pointed out", async () => {
    const box = await setUp();
    const { table } = crontab(box, "*/5 * * * * heartbeat check\n");
    box.program("ps", "echo bash");
    const { stderr } = await box.run(["install"]);
    expect(stderr).toContain("No cron daemon");
    expect(stderr).toContain("A line of your own");
    expect(table()).toContain("*/5 * * * * heartbeat check\n*/30");
  });
});

describe("launchd", () => {
  const domain = `gui/${process.getuid()}`;
  const service = `${domain}/local.heartbeat`;
  const plist = (box) => `${box.userHome}/Library/LaunchAgents/local.heartbeat.plist`;

  test("boots out, enables and bootstraps, waiting while the old job unloads", async () => {
    const box = await setUp();
    const tool = launchctl(box);
    tool.answer("bootstrap", 5, 37, 0);
    const { code, stdout } = await box.run(LAUNCHD);
    expect(code).toBe(0);
    expect(stdout).toContain("Nothing runs while this Mac sleeps");
    const bootstraps = Array(3).fill(`bootstrap ${domain} ${plist(box)}`);
    expect(tool.calls()).toEqual([`bootout ${service}`, `enable ${service}`, ...bootstraps, `print ${service}`]);

    const [program, ...parameters] = parse(box.read(plist(box))).ProgramArguments;
    expect(program, "macOS lists the job by this name").toMatch(/\/heartbeat$/);
    await box.exec("env", ["-i", program, ...parameters]);
    expect(box.telegram.messages).toHaveLength(2);

    expect((await box.run(["uninstall"])).code).toBe(0);
    expect(tool.calls().at(-1)).toBe(`bootout ${service}`);
    expect(box.files(`${box.userHome}/Library`)).toEqual([]);
  });

  test("a plist that launchd has not loaded after all is no success, and is not left for the next login", async () => {
    const box = await setUp();
    launchctl(box).answer("print", 113);
    const result = await box.run(LAUNCHD);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("has not loaded") });
    expect(result.stdout).not.toContain("Installed");
    expect(box.files(`${box.userHome}/Library`)).toEqual([]);
  });

  test("a clone in a folder that is closed to background jobs is refused", async () => {
    const box = await setUp();
    const tool = launchctl(box);
    const clone = `${box.userHome}/Documents/heartbeat`;
    for (const part of ["bin", "dist/heartbeat.cjs", "dist/execa.cjs", "dist/plist.cjs", "package.json"])
      cpSync(`${PROJECT}/${part}`, `${clone}/${part}`, { recursive: true });
    const result = await box.exec("node", [`${clone}/bin/install-heartbeat.js`, "--scheduler", "launchd"]);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("macOS closes ~/Documents") });
    expect(tool.calls()).toEqual([]);
  });
});

describe("systemd", () => {
  const units = (box) => box.files(`${box.userHome}/.config/systemd/user`).map((path) => path.split("/").at(-1));

  test("takes over from cron, lingers, stays the choice, and is undone", async () => {
    const box = await setUp();
    const { table } = crontab(box);
    const tool = systemctl(box);
    loginctl(box);
    await box.run(CRON);
    expect(await box.run(SYSTEMD)).toMatchObject({ code: 0, stderr: "", stdout: expect.stringContaining("lingering") });
    expect(table()).toBe("");
    expect(units(box)).toEqual(["heartbeat.service", "heartbeat.timer"]);
    expect(tool.calls().join("\n")).toContain(
      "daemon-reload\n--user enable heartbeat.timer\n--user restart heartbeat.timer",
    );
    expect((await box.run(["install", "--print"])).stdout).toContain("OnCalendar=*-*-* *:00/30:00");

    const stamp = box.write(`${box.userHome}/.local/share/systemd/timers/stamp-heartbeat.timer`, "");
    await box.run(["uninstall"]);
    expect(box.exists(stamp)).toBe(false);
    expect(tool.calls().slice(-2)).toEqual(["--user disable --now heartbeat.timer", "--user daemon-reload"]);
    expect(units(box)).toEqual([]);
  });

  test("says so where beats will stop at logout", async () => {
    const box = await setUp();
    systemctl(box);
    loginctl(box).answer("enable-linger", 1);
    expect(await box.run(SYSTEMD)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("sudo loginctl enable-linger"),
    });
  });

  onLinux("is chosen only where a user manager answers", async () => {
    const box = await setUp();
    systemctl(box).answer("show-environment", 0, 1);
    expect((await box.run(["install", "--print"])).stdout).toContain("[Timer]");
    expect((await box.run(["install", "--print"])).stdout).toMatch(/^\*\/30 /);
    expect(await box.run(SYSTEMD)).toMatchObject({ code: 1, stderr: expect.stringContaining("--scheduler cron") });
    expect(units(box)).toEqual([]);
  });
});

test.each(["launchd", "systemd", "cron"])("--print for %s changes nothing and shows no secret", async (scheduler) => {
  const box = await sandbox();
  const { table } = crontab(box);
  const { code, stdout } = await box.run(["install", "--print", "--scheduler", scheduler]);
  expect(code).toBe(0);
  expect(stdout).toContain("--quiet");
  expect(stdout).not.toMatch(/planted|\[secret]/i);
  expect([box.files(box.userHome), table(), box.telegram.requests]).toEqual([[], null, []]);
});

describe("pulse", () => {
  test("is scheduled in place of the beat, after a whole trial beat, and the doctor follows the config", async () => {
    const box = await setUp({ pulse: "2m" });
    const { table } = crontab(box);
    await box.check();
    const { stdout } = await box.run(CRON);
    expect(stdout).toContain("a beat every 30 min, and a pulse every 2 min");
    expect(table()).toMatch(/^\*\/2 \* \* \* \* .* check --quiet --pulse >[^\n]*\n$/);
    expect(await box.exec("env", ["-i", "/bin/sh", "-c", cronCommand(table())])).toMatchObject({ code: 0 });
    expect(box.telegram.messages).toHaveLength(2);
    expect((await box.run(["doctor"])).code).toBe(0);
    box.writeConfig({ repos: ["acme/app"], every: "2m" });
    expect((await box.run(["doctor"])).stdout).toContain("no longer matches");
  });

  test.each([
    ["systemd", /"--pulse"\nTimeoutStartSec=1500\n.*OnCalendar=\*-\*-\* \*:00\/1:00\nAccuracySec=1s/s],
    ["launchd", /<string>--pulse<.*<integer>1<.*<integer>59</s],
  ])("with %s", async (scheduler, entry) => {
    const box = await setUp({ pulse: "1m" });
    expect((await box.run(["install", "--print", "--scheduler", scheduler])).stdout).toMatch(entry);
  });

  test.each([
    ["30s", "heartbeat watch"],
    ["7m", "heartbeat watch"],
    ["1h", "longer than every"],
  ])("of %s is refused before anything is sent or saved", async (pulse, words) => {
    const box = await setUp({ pulse });
    const { table } = crontab(box);
    expect(await box.run(CRON)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
    expect([table(), box.telegram.requests, box.files()]).toEqual([null, [], ["config.yaml"]]);
  });
});

describe("variables", () => {
  test("a copy of the gh login is renewed once GitHub refuses it, and a token of the user's own never is", async () => {
    const box = await setUp();
    crontab(box, "*/5 * * * * heartbeat check\n");
    box.env.GH_TOKEN = undefined;
    box.program("gh", "echo earlier-login");
    await box.run(CRON);
    const stale = box.read("secrets.env");
    box.program("gh", `echo ${box.github.token}`);
    expect((await box.run(["doctor"])).stdout).toMatch(/an earlier gh login.*\n.*heartbeat install/);

    for (const command of [CRON, ["init"]]) {
      box.write("secrets.env", stale);
      expect(await box.run(command)).toMatchObject({ code: 0, stdout: expect.stringContaining("the current one") });
      expect(box.read("secrets.env").match(/^GH_TOKEN=.*/gm)).toEqual([`GH_TOKEN=${box.github.token}`]);
    }

    box.write("secrets.env", stale.replace("earlier-login", "my-own-token"));
    expect((await box.run(CRON)).code).toBe(1);
    expect(box.read("secrets.env")).toContain("my-own-token");
  });

  test("a link into a git clone is written through only where git ignores the file, which ends up private", async () => {
    const box = await setUp();
    crontab(box);
    const clone = await box.clone("dotfiles");
    const file = box.write(`${clone}/heartbeat.env`, "# mine\n", 0o644);
    symlinkSync(file, box.path("secrets.env"));
    for (const command of [CRON, ["init"]]) {
      expect(await box.run(command)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("Add heartbeat.env to"),
      });
    }
    expect([box.read(file), box.telegram.requests]).toEqual(["# mine\n", []]);

    box.write(`${clone}/.gitignore`, "*.env\n");
    expect((await box.run(CRON)).code).toBe(0);
    expect(box.read(file)).toContain("GH_TOKEN=");
    chmodSync(file, 0o644);
    await box.run(CRON);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test("the model's key is saved only with a model, and another channel's address never", async () => {
    const box = await setUp();
    crontab(box);
    const env = { ANTHROPIC_API_KEY: "planted-model-key", SLACK_WEBHOOK_URL: "http://127.0.0.1:1/other-program" };
    await box.run(CRON, { env });
    expect(box.read("secrets.env")).not.toMatch(/ANTHROPIC|SLACK/);
    box.writeConfig({ repos: ["acme/app"], model: { command: "claude" } });
    await box.run(CRON, { env });
    expect(box.read("secrets.env")).toMatch(/\nANTHROPIC_API_KEY=planted-model-key\n$/);
  });

  test("those of the shell and the gh login are saved first, under what the user wrote", async () => {
    const box = await setUp();
    crontab(box);
    box.program("gh", `echo ${box.github.token}`);
    const written = "# mine\nTELEGRAM_CHAT_ID = 4242";
    box.write("secrets.env", written);
    const ping = `${box.healthchecks.pingUrl}?a=1&b=2`;
    const env = { GH_TOKEN: undefined, TELEGRAM_CHAT_ID: "7", HEARTBEAT_PING_URL: ping, EDITOR: "vi" };
    const { code, stdout } = await box.run(CRON, { env });

    expect(code).toBe(0);
    expect(stdout).toMatch(/Saved .*TELEGRAM_BOT_TOKEN, GH_TOKEN to/);
    expect(stdout).toContain("TELEGRAM_CHAT_ID is different in secrets.env");
    const saved = box.read("secrets.env");
    expect(saved.startsWith(`${written}\n`)).toBe(true);
    expect(saved).toContain(`GH_TOKEN=${box.github.token}\n`);
    expect(saved).not.toMatch(/EDITOR|=7\n/);
    expect(statSync(box.path("secrets.env")).mode & 0o777).toBe(0o600);
    expect(box.healthchecks.pings).toHaveLength(1);

    await box.run(CRON, { env });
    expect(box.read("secrets.env")).toBe(saved);
  });
});

test.each([
  [
    "only the shell's GitHub token works",
    1,
    "GH_TOKEN in secrets.env",
    (box) => box.write("secrets.env", "GH_TOKEN=old"),
  ],
  ["the message is refused", 1, "blocked", (box) => Object.assign(box.telegram.chat, { blocked: true })],
  ["GitHub is out of reach", 1, "checked no repository", (box) => box.github.fail(faults.reset)],
  ["the config is broken", 2, "line 1", (box) => box.writeConfig("repo: x")],
  [
    "no beat is in the active hours",
    2,
    "No beat falls",
    (box) => box.writeConfig("{repos: [], every: 24h, activeHours: 8-22}"),
  ],
  [
    "Telegram is off",
    2,
    "heartbeat init",
    (box) => Object.assign(box.env, { TELEGRAM_BOT_TOKEN: "", TELEGRAM_CHAT_ID: "" }),
  ],
  ["there is no config", 2, "heartbeat init", (box) => Object.assign(box.env, { HEARTBEAT_HOME: `${box.root}/new` })],
])("nothing is scheduled where %s", async (_, code, words, arrange) => {
  const box = await setUp();
  const { table } = crontab(box);
  arrange(box);
  expect(await box.run(CRON)).toMatchObject({ code, stderr: expect.stringContaining(words) });
  expect(table()).toBeNull();
});
