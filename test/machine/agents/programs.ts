import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync } from "node:fs";
import { homedir, machine, networkInterfaces } from "node:os";
import { join } from "node:path";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "heartbeat-tests");

const PINNED = {
  claude: {
    name: "@anthropic-ai/claude-code",
    version: "2.1.358",
    file: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  },
  codex: {
    name: "@openai/codex",
    version: "0.177.4",
    file: `@openai/codex-linux-${process.arch}/vendor/${machine()}-unknown-linux-musl/bin/codex`,
  },
};

const folderOf = (program) => join(CACHE, `${program}-${PINNED[program].version}`);

/** vitest's global set-up, which runs while there still is a network. */
export function setup() {
  mkdirSync(CACHE, { recursive: true });
  for (const [program, { name, version }] of Object.entries(PINNED)) {
    if (existsSync(folderOf(program))) continue;
    const partial = mkdtempSync(join(CACHE, "partial-"));
    const flags = ["--prefix", partial, "--ignore-scripts", "--no-audit", "--no-fund"];
    execFileSync("npm", ["install", ...flags, `${name}@${version}`], { stdio: "inherit" });
    renameSync(partial, folderOf(program));
  }
}

/** The path of the tests' own copy. It is given only where the program can reach no real host. */
export function pinned(program: keyof typeof PINNED): string {
  if (Object.keys(networkInterfaces()).join() !== "lo") {
    throw new Error(`${program} may only run isolated. Name the test file as test/machine/vitest.config.ts says.`);
  }
  return join(folderOf(program), "node_modules", PINNED[program].file);
}
