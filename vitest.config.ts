import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** A mocked module would stay mocked for the next file, so each of these gets a worker of its own. */
const mocking = readdirSync(join(import.meta.dirname, "test"), { recursive: true, encoding: "utf8" })
  .map((name) => join("test", name))
  .filter(
    (file) => file.endsWith(".test.ts") && readFileSync(join(import.meta.dirname, file), "utf8").includes("vi.mock("),
  );

/** On a first run vitest takes small files for quick ones, and would end with one core at work on these. */
const SMALL_BUT_SLOW = /\/(faults\/\w+|beats|deliver|oracle|status|weeks|process)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }: TestSpecification) => Number(SMALL_BUT_SLOW.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}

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
    sequence: { sequencer: SlowFirst },
    reporters: ["dot"],
    projects: [
      // A worker loads the product and GitHub's schema once, for all the files that it runs.
      { test: { ...shared, name: "main", include: ["test/**/*.test.ts"], exclude: mocking, isolate: false } },
      { test: { ...shared, name: "mocking", include: mocking } },
    ],
  },
});
