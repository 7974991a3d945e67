import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmdirSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { crontab, loginctl } from "../schedule/stand-ins.ts";
import { PROJECT, sandbox } from "../support/index.ts";

const AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];

/** Joins the cgroup `$0`, and starts the command in namespaces where that cgroup is all there is. */
const IN_CGROUP = `
  echo $$ >"$0/cgroup.procs"
  exec unshare --cgroup --mount --pid --fork --kill-child --mount-proc --propagation=private "$@"`;

/** What a user manager expects of a machine that systemd has booted. */
const AS_IF_BOOTED = `
  mount -t cgroup2 none /sys/fs/cgroup
  mount -t tmpfs none /run
  mkdir -p /run/systemd/system "$XDG_RUNTIME_DIR"
  chown 65534 "$XDG_RUNTIME_DIR" /sys/fs/cgroup /sys/fs/cgroup/cgroup.procs /sys/fs/cgroup/cgroup.subtree_control
  exec "$@"`;

/** A new cgroup below this process's own. */
function newCgroup(name: string): string {
  const [, mount] = /^\S+ (\S+) cgroup2 /m.exec(readFileSync("/proc/mounts", "utf8"));
  const [, own] = /^0::(.*)/m.exec(readFileSync("/proc/self/cgroup", "utf8"));
  mkdirSync(join(mount, own, name));
  return join(mount, own, name);
}

function removeCgroup(path: string): void {
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    if (entry.isDirectory()) removeCgroup(join(path, entry.name));
  }
  rmdirSync(path);
}

/** Starts `systemd --user` for a plain user who owns the sandbox, and gives a way to run commands beside it. */
async function userManager(box) {
  execFileSync("chown", ["--recursive", "--no-dereference", "65534:65534", box.root]);
  const cgroup = newCgroup(basename(box.root));
  const env = { PATH: `${box.bin}:/usr/bin:/bin`, XDG_RUNTIME_DIR: "/run/user/65534", NODE_OPTIONS: undefined };
  // The manager has none of the shell's variables, so a beat has only what `install` saved.
  const bare = ["env", "-i", `HOME=${box.userHome}`, `XDG_RUNTIME_DIR=${env.XDG_RUNTIME_DIR}`];
  const start = ["sh", "-ec", AS_IF_BOOTED, "sh", ...AS_NOBODY, ...bare, "/usr/lib/systemd/systemd", "--user"];
  // Changing the user clears the signal that ends a child with its parent, so a shell stays as the first process.
  const { child } = box.exec("sh", ["-ec", IN_CGROUP, cgroup, "sh", "-c", '"$@"; :', "sh", ...start], { env });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await vi.waitFor(() => removeCgroup(cgroup), { timeout: 10_000, interval: 100 });
  });

  const run = (...command: string[]) => {
    const first = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8").trim();
    return box.exec("nsenter", [`--target=${first}`, "--mount", "--pid", "--cgroup", ...AS_NOBODY, ...command], {
      env,
    });
  };
  await vi.waitFor(() => expect(readdirSync(cgroup)).toContain("init.scope"), { timeout: 30_000, interval: 100 });
  await vi.waitFor(async () => expect((await run("systemctl", "--user", "show-environment")).code).toBe(0), 30_000);
  return run;
}

test("a real systemd --user fires the installed timer, and its pulse tells of a blocker", async () => {
  expect(process.getuid(), "namespaces and a cgroup need root").toBe(0);
  const box = await sandbox({ config: { repos: ["acme/app"], pulse: "1m" } });
  const product = join(box.root, "my apps", "100% $HOME");
  for (const part of ["bin", "dist", "config", "package.json"]) {
    cpSync(join(PROJECT, part), join(product, part), { recursive: true });
  }
  box.github.repo("acme/app");
  crontab(box);
  loginctl(box);
  const run = await userManager(box);
  const heartbeat = (...parameters) => run("node", join(product, "bin/heartbeat.js"), ...parameters);

  expect(await heartbeat("install")).toMatchObject({ code: 0, stdout: expect.stringContaining("with systemd") });
  expect((await heartbeat("workspace", "block", "needs a key", "--as", "app-2")).code).toBe(0);
  await vi.waitFor(() => expect(box.telegram.messages).toHaveLength(2), { timeout: 150_000, interval: 500 });
  expect(box.telegram.lastMessage).toMatchObject({ silent: false, text: expect.stringContaining("needs a key") });
  expect(await heartbeat("doctor")).toMatchObject({ code: 0, stdout: expect.stringContaining("is in order") });

  const traces = () => box.files(box.userHome).filter((path) => /heartbeat\.(timer|service)$/.test(path));
  expect(traces().join()).toContain("stamp-heartbeat.timer");
  expect((await heartbeat("uninstall")).code).toBe(0);
  expect(traces()).toEqual([]);
  expect((await run("systemctl", "--user", "list-timers", "--all")).stdout).not.toContain("heartbeat");
});
