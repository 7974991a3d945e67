import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

rmSync(`${root}/dist`, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: { heartbeat: "src/cli/main.ts" },
  outdir: "dist",
  bundle: true,
  // Each `await import()` becomes its own chunk, so a command loads only what it needs.
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: 'import{createRequire as __require_from}from"node:module";const require=__require_from(import.meta.url);',
  },
  logLevel: "warning",
});
