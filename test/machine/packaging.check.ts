import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { crontab } from "../schedule/stand-ins.ts";
import { PROJECT, sandbox } from "../support/index.ts";

// Deleting a clone with its packages takes a while.
vi.setConfig({ hookTimeout: 120_000 });

/** A sandbox, and a clone of the last commit in which nothing is installed or built. */
async function freshClone() {
  const box = await sandbox({ config: { repos: ["acme/app"] } });
  box.github.repo("acme/app");
  const clone = join(box.root, "fresh clone");
  await execa("git", ["clone", "--quiet", PROJECT, clone]);
  return { box, clone };
}

async function installGlobally(box, source: string): Promise<string> {
  const prefix = join(box.root, "prefix");
  const { all } = await execa("npm", ["install", "--global", "--prefix", prefix, source], { cwd: box.root, all: true });
  expect(all).not.toContain("EBADENGINE");
  return prefix;
}

async function expectWorkingCommands(box, prefix: string) {
  const { table } = crontab(box);
  const check = await box.exec(join(prefix, "bin/heartbeat"), ["check", "--json"]);
  expect(check.json).toMatchObject({ status: "clear", delivery: "sent", repos: 1 });
  expect(await box.exec(join(prefix, "bin/install-heartbeat"), ["--scheduler", "cron"])).toMatchObject({ code: 0 });
  expect(table()).toContain(prefix);
  expect(box.telegram.messages).toHaveLength(2);

  // These need files from the package besides the bundle.
  const installed = join(prefix, "lib/node_modules/heartbeat");
  expect(await box.exec(join(prefix, "bin/heartbeat"), ["agent", "init"])).toMatchObject({ code: 0 });
  expect(await box.exec(join(installed, "scripts/workspace-msg.sh"), ["list"])).toMatchObject({ code: 0 });
  const notices = readFileSync(join(installed, "dist/THIRD-PARTY-LICENSES.txt"), "utf8");
  for (const name of ["commander", "execa", "@octokit/rest", "undici", "zod", "yaml"]) {
    expect(notices).toMatch(new RegExp(`^${name} [\\d.]+ \\(\\w+\\)\\n\\n(.|\\n){0,100}Copyright`, "m"));
  }
}

test("a tarball from npm pack works once the clone is gone", async () => {
  const { box, clone } = await freshClone();
  const { stdout } = await execa("npm", ["pack", "--silent", "--pack-destination", box.root], { cwd: clone });
  rmSync(clone, { recursive: true });
  await expectWorkingCommands(box, await installGlobally(box, join(box.root, stdout)));
});

test("npm install -g from a git address works", async () => {
  const { box } = await freshClone();
  await expectWorkingCommands(box, await installGlobally(box, `git+file://${PROJECT}`));
});

test("a fresh clone prepares itself off standard output, and again only when stale", async () => {
  const { box, clone } = await freshClone();
  // npm keeps the user's own settings, and refuses any package that is not for this Node.
  const { PATH, HOME, ...fakes } = box.env;
  const options = { cwd: clone, env: { ...fakes, npm_config_engine_strict: "true" } };
  const start = async () =>
    JSON.parse((await execa("npm", ["start", "--silent", "--", "acme/app", "--json"], options)).stdout);
  expect(await start()).toMatchObject({ status: "clear", delivery: "sent" });

  const marker = box.write(join(clone, "dist/marker"), "");
  const print = () => box.exec(join(clone, "scripts/install-heartbeat.sh"), ["--scheduler", "cron", "--print"]);
  expect(await print()).toMatchObject({ stdout: expect.stringMatching(/^\*\/30 .*\n$/), stderr: "" });
  expect(existsSync(marker)).toBe(true);

  const source = join(clone, "src/cli/main.ts");
  const original = readFileSync(source, "utf8");
  box.write(source, `${original}\nnot TypeScript`);
  expect((await print()).code).toBe(1);
  expect(existsSync(marker), "a failed build leaves the one that a scheduler runs").toBe(true);
  const files = readdirSync(join(clone, "dist")).filter((name) => name.endsWith(".cjs"));
  box.write(source, `${original}\nconsole.error("changed");`);
  expect(await print()).toMatchObject({ code: 0, stderr: "changed\n" });
  expect(readdirSync(join(clone, "dist")), "a running beat still finds its packages").toEqual(
    expect.arrayContaining(files),
  );
  expect(existsSync(marker)).toBe(false);
});

test("the lock file names no registry", () => {
  expect(readFileSync(join(PROJECT, "package-lock.json"), "utf8")).not.toContain('"resolved"');
});
