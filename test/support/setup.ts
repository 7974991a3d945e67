// Runs in every vitest worker: no test can reach another host, the real home folder or the user's secrets.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import "./preloads/guard.js";

const home = mkdtempSync(join(tmpdir(), "heartbeat-home-"));

for (const name of Object.keys(process.env)) {
  if (/^(GH|GITHUB|TELEGRAM|NTFY|SLACK|DISCORD|HEARTBEAT|XDG)_|^(https?|all|no)_proxy$/i.test(name))
    delete process.env[name];
}
process.env.HOME = home;

afterAll(() => rmSync(home, { recursive: true, force: true }));
