import { defineConfig } from "vitest/config";
import { isolatedPool } from "./agents/isolation.ts";

/** The files that start a real agent program: claude.check.ts, claude-model.check.ts, codex.check.ts. */
const WITH_AGENTS = "test/machine/{claude,codex}*.check.ts";
const testTimeout = 300_000;

// These need more of the machine than `npm test` may ask: root, cron, systemd, Python or the user's npm settings.
export default defineConfig({
  test: {
    projects: [
      { test: { name: "machine", include: ["test/machine/*.check.ts"], exclude: [WITH_AGENTS], testTimeout } },
      {
        test: {
          name: "agents",
          include: [WITH_AGENTS],
          globalSetup: ["test/machine/agents/programs.ts"],
          pool: isolatedPool,
          testTimeout,
        },
      },
    ],
  },
});
