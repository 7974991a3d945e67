import { expect, test } from "vitest";
import { BINARY, sandbox } from "../support/index.ts";

/** Runs in a mount namespace that ends with it. `$0` is heartbeat, and each beat prints its status. */
const STORY = `
  beat() { node "$0" check --json | node -p 'JSON.parse(fs.readFileSync(0)).status'; }
  mkdir disk elsewhere
  mount -t tmpfs tmpfs disk
  git init --quiet disk/app
  (cd disk/app && node "$0" workspace block "needs the staging key" >/dev/null)
  mount --bind disk elsewhere
  umount disk
  beat
  mount --bind elsewhere disk
  beat
  rm -r disk/app
  beat`;

test("a blocker stands while its clone's disk is unmounted, and ends when the clone is deleted", async () => {
  const box = await sandbox({ config: { repos: [] } });
  const env = { PATH: `${box.bin}:/usr/bin:/bin` };
  const story = await box.exec("unshare", ["--mount", "--propagation=private", "sh", "-ec", STORY, BINARY], { env });
  expect(story).toMatchObject({ code: 0, stdout: "alert\nalert\nclear\n" });
});
