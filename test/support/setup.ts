// Runs before every test file: no test can reach another host, the real home folder or the user's secrets.
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

createRequire(import.meta.url)("./preloads/guard.js");

const home = mkdtempSync(join(tmpdir(), "heartbeat-home-"));

for (const name of Object.keys(process.env)) {
  if (/^(GH|GITHUB|TELEGRAM|NTFY|SLACK|DISCORD|HEARTBEAT|XDG)_|^(https?|all|no)_proxy$/i.test(name))
    delete process.env[name];
}
process.env.HOME = home;
// As in the sandbox, for operations that run in this process.
process.env.TZ = "UTC";

afterAll(() => rmSync(home, { recursive: true, force: true }));
