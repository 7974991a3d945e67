import { execFileSync, spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Launchd } from "../../src/schedule/launchd.ts";
import { Systemd } from "../../src/schedule/systemd.ts";
import { ALLOWED_EVERY, awkwardWords, dueMinutes, job, SEED } from "../schedule/samples.ts";
import { systemctl } from "../schedule/stand-ins.ts";
import { sandbox } from "../support/index.ts";

const site = { name: "heartbeat", userHome: "/home/user", env: {} };
const commands = fc.sample(awkwardWords, { seed: SEED, numRuns: 40 }).map((words) => ["/usr/bin/env", ...words]);

test("Python's plistlib reads the plist, with every argument as it was", () => {
  const plists = commands.map((command) => new Launchd(site).render(job(command)));
  const script =
    "import json, plistlib, sys; print(json.dumps([plistlib.loads(p.encode()) for p in json.load(sys.stdin)]))";
  const read = execFileSync("python3", ["-c", script], { input: JSON.stringify(plists), encoding: "utf8" });
  expect(JSON.parse(read)).toEqual(
    commands.map((command) => ({
      Label: "local.heartbeat",
      ProgramArguments: ["/home/user/Library/Application Support/local.heartbeat/heartbeat", ...command],
      RunAtLoad: true,
      StartCalendarInterval: [{ Minute: 0 }, { Minute: 30 }],
    })),
  );
});

test.each(ALLOWED_EVERY)("systemd's calendar falls on the clock every %i minutes", (every) => {
  const [, calendar] = /OnCalendar=(.*)/.exec(new Systemd(site).render(job(["true"], every)));
  const parameters = ["calendar", `--iterations=${1440 / every + 1}`, "--base-time=2026-12-31 23:59:30", calendar];
  const listing = execFileSync("systemd-analyze", parameters, { env: { ...process.env, TZ: "UTC" }, encoding: "utf8" });
  const minutes = [...listing.matchAll(/(\S+ \S+) UTC$/gm)].map(
    ([, time]) => (Date.parse(`${time}Z`) - Date.parse("2027-01-01")) / 60_000,
  );
  expect(minutes).toEqual([...dueMinutes(every), 1440]);
});

async function installUnits(box, command: string[]) {
  systemctl(box);
  const systemd = new Systemd({ ...site, userHome: box.userHome, env: { PATH: box.bin } });
  await systemd.install(job(command));
  return (extra = {}) => {
    const env = { PATH: process.env.PATH, HOME: box.userHome, XDG_RUNTIME_DIR: box.root, ...extra };
    const units = [systemd.place, systemd.place.replace(/timer$/, "service")];
    return spawnSync("systemd-analyze", ["--user", "verify", ...units], { env, encoding: "utf8" });
  };
}

test("systemd-analyze verify has nothing to say about the units, and does about a broken one", async () => {
  const box = await sandbox();
  const verify = await installUnits(box, commands.flat());
  expect(verify()).toMatchObject({ status: 0, stdout: "", stderr: "" });
  await installUnits(box, ["/no/such/program"]);
  expect(verify().status).toBe(1);
});

test("systemd splits ExecStart into the arguments it was given", async () => {
  const box = await sandbox();
  const command = commands.flat();
  const { stdout } = (await installUnits(box, command))({ SYSTEMD_LOG_LEVEL: "debug" });
  const [, dumped] = /Command Line: (.*)/.exec(stdout);
  // The dump is in shell quoting, and from before `$$` is turned into `$`.
  const words = execFileSync("/bin/sh", ["-c", `printf '%s\\n' ${dumped}`], { encoding: "utf8" });
  expect(words).toBe(`${command.join("\n").replaceAll("$", () => "$$")}\n`);
});
