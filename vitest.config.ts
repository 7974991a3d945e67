import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    // Most tests wait on a child process, so even a small machine has room for several.
    maxWorkers: Math.max(3, availableParallelism()),
    // Many tests start the built binary dozens of times, and a loaded machine must not fail them.
    testTimeout: 120_000,
    hookTimeout: 60_000,
  },
});
