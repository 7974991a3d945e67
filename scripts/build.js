import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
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
  const licences = { path: join(dist, "THIRD-PARTY-LICENSES.txt"), contents: notices.join(`\n${"-".repeat(80)}\n\n`) };
  replaceBuild(dist, [licences, ...outputFiles]);
}

/**
 * A beat may be running from dist/, and loads chunks as it goes. So each file is replaced whole, the entry last,
 * and the chunks of the build before this one stay.
 * @param {string} dist
 * @param {{ path: string, contents: string | Uint8Array }[]} files
 */
function replaceBuild(dist, files) {
  const listing = join(dist, ".files");
  const previous = existsSync(listing) ? readFileSync(listing, "utf8").split("\n") : [];
  const current = files.map(({ path }) => basename(path));
  const isEntry = (/** @type {string} */ path) => Number(basename(path) === "heartbeat.js");
  mkdirSync(dist, { recursive: true });
  for (const { path, contents } of files.toSorted((one, other) => isEntry(one.path) - isEntry(other.path))) {
    writeFileSync(`${path}.new`, contents);
    renameSync(`${path}.new`, path);
  }
  const unused = readdirSync(dist).filter((name) => !current.includes(name) && !previous.includes(name));
  for (const name of unused) rmSync(join(dist, name), { recursive: true, force: true });
  writeFileSync(listing, current.join("\n"));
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
