import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

const files = readdirSync(join(import.meta.dirname, "test"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".test.ts"))
  .map((name) => join("test", name));
const mocksModules = (file: string) => readFileSync(join(import.meta.dirname, file), "utf8").includes("vi.mock(");

const shared = {
  setupFiles: ["test/support/setup.ts"],
  // Many tests start the built binary dozens of times, and a loaded machine must not fail them.
  testTimeout: 120_000,
  hookTimeout: 60_000,
};

export default defineConfig({
  test: {
    // Many tests wait on a child process or a time limit, so even a small machine has room for several.
    maxWorkers: Math.max(4, availableParallelism()),
    reporters: ["dot"],
    projects: [
      // A worker loads the product and GitHub's schema once, for all the files that it runs.
      { test: { ...shared, name: "main", include: files.filter((file) => !mocksModules(file)), isolate: false } },
      // A mocked module would stay mocked for the next file.
      { test: { ...shared, name: "mocking", include: files.filter(mocksModules) } },
    ],
  },
});
