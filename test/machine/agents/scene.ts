import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { VIEWER } from "../../fakes/github/world/world.ts";
import { BINARY, sandbox } from "../../support/index.ts";
import { eventually } from "./tmux.ts";

const RED_LOG = "building\nAssertionError: expected 200, got 500\n##[error]Process completed with exit code 1.\n";

/** A user with a clone of acme/app, whose agent program has been installed by `install` and not yet connected. */
export async function userOf(install) {
  const box = await sandbox({
    config: { repos: ["acme/app"], telegram: { listen: true }, agents: { waitingAfter: "1s" } },
  });
  const repo = box.github.repo("acme/app");
  const clone = await box.clone("app", "https://github.com/acme/app.git");
  symlinkSync(BINARY, join(box.bin, "heartbeat"));
  const model = await install(box, [clone]);

  async function heartbeat(...parameters: string[]) {
    const result = await box.run(parameters, { cwd: clone });
    expect(result, result.stdout).toMatchObject({ code: 0, stderr: "" });
    return result;
  }

  /** Beats until the open findings are those that `titles` match, with nothing unchecked. */
  function reports(...titles: string[]) {
    const findings = titles.map((title) => ({
      check: "blockers",
      workspace: "app",
      title: expect.stringContaining(title),
    }));
    return eventually(async () => {
      const { json } = await box.check();
      expect(json).toMatchObject({ findings, unchecked: [] });
      return json;
    });
  }

  /** The user's own pull request from the clone's branch, which has just turned red. */
  async function turnRed() {
    await box.exec("git", ["checkout", "--quiet", "-b", "fix-login"], { cwd: clone });
    repo.pull({ branch: "fix-login", author: VIEWER }).run("failure", { log: RED_LOG });
  }

  const hears = (text: string) =>
    eventually(() => expect(model.heard().includes(text), `the model heard ${text}`).toBe(true));
  const ringing = () => box.telegram.messages.filter(({ silent }) => !silent);
  return { box, clone, model, heartbeat, reports, turnRed, hears, ringing };
}

/** Five files of 8,000 characters, in lines that can each be looked for. */
export function writeAgentFolder(box): string[] {
  return ["SOUL", "IDENTITY", "USER", "AGENTS", "MEMORY"].flatMap((name) => {
    const lines = Array.from({ length: 100 }, (_, index) => `${name} line ${index} `.padEnd(79, "é."));
    box.write(`agent/${name}.md`, lines.join("\n"));
    return lines;
  });
}

/** The arguments of every hook that is running. The test's namespace has no process but its own. */
export function runningHooks(): string[] {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return (
        /^node\0.*\0hook\0(.*)\0$/.exec(readFileSync(`/proc/${pid}/cmdline`, "utf8"))?.[1].replaceAll("\0", " ") ?? []
      );
    } catch {
      return [];
    }
  });
}
