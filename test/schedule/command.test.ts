import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { beatCommand } from "../../src/schedule/command.ts";
import { sandbox } from "../support/index.ts";

const launch = { node: "/opt/node/bin/node", script: "/app/heartbeat.js", home: "/data", programs: [], env: {} };

function runBare([program, ...parameters]: string[]): string {
  return execFileSync(program, parameters, { env: {}, encoding: "utf8" }).trim();
}

function fakeNode(box, folder: string): string {
  return box.write(`${box.root}/${folder}/node`, `#!/bin/sh\necho '${folder}' "$HEARTBEAT_HOME" "$@"\n`, 0o755);
}

test.each([
  ["nvm", "my nvm/versions/node/v@/bin"],
  ["fnm", "fnm/node-versions/v@/installation/bin"],
  ["mise", "mise/installs/node/@/bin"],
  ["Homebrew", "Cellar/node/@_1/bin"],
  ["an unpacked download", "node-v@-linux-x64/bin"],
])("the command keeps to its own Node, then survives an upgrade: %s", async (_, layout) => {
  const box = await sandbox();
  const [older, own, newer] = ["18.20.0", "20.20.2", "24.1.0"].map((version) => layout.replace("@", version));
  for (const folder of [older, newer]) fakeNode(box, folder);
  const node = fakeNode(box, own);
  const command = beatCommand({ ...launch, node });

  expect(runBare(command)).toBe(`${own} /data /app/heartbeat.js check --quiet`);
  // Still there, but without its libraries.
  box.write(node, "#!/bin/sh\nexit 134\n");
  box.write(fakeNode(box, layout.replace("@", "25.0.0")), "#!/bin/sh\nexit 134\n");
  expect(runBare(command)).toBe(`${newer} /data /app/heartbeat.js check --quiet`);
  rmSync(node);
  expect(runBare(command)).toBe(`${newer} /data /app/heartbeat.js check --quiet`);
});

test("Homebrew's own link is followed to the upgrade, though the old Node is still there", async () => {
  const box = await sandbox();
  const link = `${box.root}/opt/node`;
  const node = fakeNode(box, "Cellar/node/20.20.2/bin");
  mkdirSync(`${box.root}/opt`);
  symlinkSync("../Cellar/node/20.20.2", link);
  const command = beatCommand({ ...launch, node });
  fakeNode(box, "Cellar/node/24.1.0/bin");
  rmSync(link);
  symlinkSync("../Cellar/node/24.1.0", link);
  expect(runBare(command)).toMatch(/^Cellar\/node\/24/);
});

test("a global install inside Node's own folder is followed to the next version", async () => {
  const box = await sandbox();
  const [node, script] = ["20.20.2", "24.1.0"].flatMap((version) => {
    const path = box.write(`${box.root}/v${version}/lib/heartbeat.js`, "#!/usr/bin/env node\n", 0o755);
    const program = fakeNode(box, `v${version}/bin`);
    symlinkSync(path, `${box.root}/v${version}/bin/heartbeat`);
    return [program, path];
  });
  const command = beatCommand({ ...launch, node, script });
  rmSync(`${box.root}/v20.20.2`, { recursive: true });
  expect(runBare(command)).toBe(`v24.1.0/bin /data ${box.root}/v24.1.0/bin/heartbeat check --quiet`);
});

test("the link on the shell's PATH takes over where the real Node has gone", async () => {
  const box = await sandbox();
  fakeNode(box, "profile/bin");
  const command = beatCommand({ ...launch, node: "/gone/bin/node", env: { PATH: `${box.root}/profile/bin` } });
  expect(runBare(command)).toMatch(/^profile\/bin /);
});

test("of the shell's environment, only what a beat needs is kept", async () => {
  const box = await sandbox();
  box.write(`${box.root}/tools/claude`, "");
  const env = { PATH: `.:${box.root}/other:${box.root}/tools`, NODE_EXTRA_CA_CERTS: "/ca.pem", GH_TOKEN: "planted" };
  const text = beatCommand({ ...launch, programs: ["claude"], env }).join(" ");
  expect(text).toContain(`PATH=/opt/node/bin:${box.root}/tools:`);
  expect(text).toContain("NODE_EXTRA_CA_CERTS=/ca.pem");
  expect(text).not.toMatch(/other|planted/);
});

test("a line break in a path is refused", () => {
  expect(() => beatCommand({ ...launch, home: "/a\n* * * * * b" })).toThrow("line break");
});
