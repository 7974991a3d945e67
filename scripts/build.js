import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

/**
 * Bundles src/ and every package it uses into dist/, so the installed product has no dependencies.
 * @param {string} root
 */
export async function bundle(root) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: { heartbeat: "src/cli/start.ts" },
    outdir: "dist",
    bundle: true,
    // Each `await import()` becomes its own chunk, so a command loads only what it needs.
    splitting: true,
    minify: true,
    format: "esm",
    platform: "node",
    target: "node20",
    // The same parser as ES modules: unlike its CommonJS build, it sheds what is unused and starts sooner.
    alias: { yaml: "./node_modules/yaml/browser/index.js" },
    // Bundled CommonJS packages call `require` for Node's own modules.
    banner: {
      js: 'import{createRequire as __require_from}from"node:module";const require=__require_from(import.meta.url);',
    },
    logLevel: "warning",
    metafile: true,
    // A scheduler may be running this dist/, so a build that fails must leave it as it is.
    write: false,
  });
  const notices = bundledPackages(metafile).map((folder) => licenceNotice(join(root, folder)));

  const dist = join(root, "dist");
  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist, { recursive: true });
  for (const { path, contents } of outputFiles) writeFileSync(path, contents);
  writeFileSync(join(dist, "THIRD-PARTY-LICENSES.txt"), notices.join(`\n${"-".repeat(80)}\n\n`));
}

/** @param {import("esbuild").Metafile} metafile */
function bundledPackages({ outputs }) {
  const files = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const folders = files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(folders)].sort();
}

/** @param {string} folder */
function licenceNotice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  return `${[`${name} ${version} (${license})`, ...texts].join("\n\n")}\n`;
}
