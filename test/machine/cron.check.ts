import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { PROJECT, sandbox } from "../support/index.ts";

const OTHER_ENTRY = "# not heartbeat's\n0 0 1 1 * echo 100\\% kept\n";

/** Lays private copies over all that cron reads or writes, in a mount namespace that ends with the command. */
const IN_PRIVATE = `
  for path in /var/spool/cron /run /etc/cron.d /etc/crontab /etc/cron.allow /etc/cron.deny /etc/pam.d /etc/passwd; do
    [ ! -e "$path" ] || mount --bind "$0$path" "$path"
  done
  exec "$@"`;

function privateMachine(box) {
  const root = join(box.root, "machine");
  for (const folder of ["var/spool/cron/crontabs", "run", "etc/cron.d"])
    mkdirSync(join(root, folder), { recursive: true });
  box.write(`${root}/etc/crontab`, "");
  box.write(`${root}/etc/cron.allow`, "root\n");
  box.write(`${root}/etc/cron.deny`, "");
  box.write(`${root}/etc/passwd`, `root:x:0:0:root:${box.userHome}:/bin/sh\n`);
  box.write(
    `${root}/etc/pam.d/cron`,
    ["auth", "account", "session"].map((kind) => `${kind} required pam_permit.so\n`).join(""),
  );
  box.write(`${root}/etc/pam.d/other`, "");
  const env = { PATH: `${box.bin}:/usr/sbin:/usr/bin:/sbin:/bin` };
  return (command: string[], input?: string) =>
    box.exec("unshare", ["--mount", "--propagation=private", "sh", "-ec", IN_PRIVATE, root, ...command], {
      env,
      input,
    });
}

test("Debian's cron fires the installed line, and the message arrives", async () => {
  expect(process.getuid(), "a mount namespace and a cron daemon need root").toBe(0);
  const box = await sandbox();
  const product = join(box.root, "my apps", "100% heartbeat");
  for (const part of ["bin", "dist", "config", "package.json"]) {
    cpSync(join(PROJECT, part), join(product, part), { recursive: true });
  }
  const home = join(box.userHome, String.raw`it's 50% "$HOME" \\%`);
  box.env.HEARTBEAT_HOME = home;
  box.write(join(home, "config.yaml"), "repos: [acme/app]\nevery: 1m\n");
  box.github.repo("acme/app");
  const run = privateMachine(box);
  const heartbeat = (...parameters) => run(["node", join(product, "bin/heartbeat.js"), ...parameters]);

  expect(await run(["crontab", "-"], OTHER_ENTRY)).toMatchObject({ code: 0, stderr: "" });
  expect(await heartbeat("install")).toMatchObject({ code: 0, stdout: expect.stringContaining("Installed with cron") });
  expect(box.telegram.messages).toHaveLength(1);

  // The daemon passes on none of its own environment, so the beat has only what `install` saved.
  const daemon = run(["cron", "-f"]);
  const logLines = () => box.read(join(home, "heartbeat.log")).trim().split("\n");
  await vi.waitFor(() => expect(logLines()).toHaveLength(2), { timeout: 150_000, interval: 500 });
  expect(box.telegram.messages.map(({ text }) => text)).toEqual(
    Array(2).fill("Heartbeat: all clear (CI ok, 0 PR comments, 0 blockers)"),
  );
  expect((await heartbeat("doctor")).code).toBe(0);
  daemon.child.kill();

  expect((await heartbeat("uninstall")).code).toBe(0);
  expect((await run(["crontab", "-l"])).stdout).toBe(OTHER_ENTRY);
});
