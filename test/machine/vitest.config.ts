import { defineConfig } from "vitest/config";

// These need more of the machine than `npm test` may ask: root, cron, systemd, Python or the user's npm settings.
export default defineConfig({
  test: { include: ["test/machine/*.check.ts"], testTimeout: 300_000 },
});
