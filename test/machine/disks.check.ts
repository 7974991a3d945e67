import { expect, test } from "vitest";
import { BINARY, sandbox } from "../support/index.ts";
import { entries, FILE } from "../workspace/board-box.ts";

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

/** As in Codex's sandbox. With enough entries that a copy of the summary is due. */
const SANDBOXED = `
  mkdir -p .heartbeat/board .heartbeat/state
  mount --bind .heartbeat .heartbeat
  mount --bind .heartbeat/board .heartbeat/board
  mount -o remount,bind,ro .heartbeat
  for verb in "claim login" "block stuck" unblock "post hello" inbox done; do node "$0" workspace $verb >/dev/null; done
  ls .heartbeat/state
  mount -o remount,bind,ro .heartbeat/board
  node "$0" workspace claim login || echo $?`;

test("a blocker stands while its clone's disk is unmounted, and ends when the clone is deleted", async () => {
  const box = await sandbox({ config: { repos: [] } });
  const env = { PATH: `${box.bin}:/usr/bin:/bin` };
  const story = await box.exec("unshare", ["--mount", "--propagation=private", "sh", "-ec", STORY, BINARY], { env });
  expect(story).toMatchObject({ code: 0, stdout: "alert\nalert\nclear\n" });
});

test("the board works where nothing else can be written, and says so where it cannot be either", async () => {
  const box = await sandbox();
  box.write(FILE, entries(Array(300).fill({ type: "post", by: "a", text: "hello" })));
  const env = { PATH: `${box.bin}:/usr/bin:/bin` };
  const story = await box.exec("unshare", ["--mount", "--propagation=private", "sh", "-ec", SANDBOXED, BINARY], {
    env,
  });
  expect(story).toMatchObject({ code: 0, stdout: "2\n", stderr: expect.stringContaining("EROFS") });
});
