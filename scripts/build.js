import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { writeFileSync } from "atomically";
import { build } from "esbuild";

/** Large packages that few runs need. Each group gets a file of its own, which keeps every other start short. */
const SET_APART = {
  execa: ["execa"],
  mcp: ["@modelcontextprotocol/server", "@modelcontextprotocol/server/stdio"],
  plist: ["plist"],
  undici: ["undici"],
};

/** @satisfies {import("esbuild").BuildOptions} */
const OPTIONS = {
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  // Each file is one function, for bin/launch.js to compile and call. A module in it runs only once it is imported.
  format: "cjs",
  banner: { js: '(function(require,bundleUrl){"use strict";const module={};' },
  footer: { js: "return module.exports})" },
  define: { "import.meta.url": "bundleUrl" },
  supported: { "dynamic-import": false },
  // The same parser as ES modules: unlike its CommonJS build, it sheds what is unused and starts sooner.
  alias: { yaml: "./node_modules/yaml/browser/index.js" },
  logLevel: "warning",
  metafile: true,
  // A scheduler may be running this dist/, so a build that fails must leave it as it is.
  write: false,
};

/** @type {import("esbuild").Plugin} */
const setApart = {
  name: "set apart",
  setup({ onResolve }) {
    for (const [name, packages] of Object.entries(SET_APART)) {
      onResolve({ filter: new RegExp(`^(${packages.join("|")})$`) }, () => ({ path: `./${name}`, external: true }));
    }
  },
};

/**
 * Bundles src/ and every package it uses into dist/, so the installed product has no dependencies.
 * @param {string} root
 */
export async function bundle(root) {
  const options = { ...OPTIONS, absWorkingDir: root };
  const builds = await Promise.all([
    ...Object.entries(SET_APART).map(([name, packages]) => {
      const contents = packages.map((each) => `export * from "${each}";`).join("");
      return build({ ...options, stdin: { contents, resolveDir: root }, outfile: `dist/${name}.cjs` });
    }),
    build({ ...options, entryPoints: ["src/cli/start.ts"], outfile: "dist/heartbeat.cjs", plugins: [setApart] }),
  ]);
  const notices = bundledPackages(builds).map((folder) => licenceNotice(join(root, folder)));

  const dist = join(root, "dist");
  const files = [
    { path: join(dist, "THIRD-PARTY-LICENSES.txt"), text: notices.join(`\n${"-".repeat(80)}\n\n`) },
    ...builds.flatMap(({ outputFiles }) => outputFiles),
  ];
  // A running beat has read all of heartbeat's own code. It may yet load a package, so no file is ever absent.
  mkdirSync(dist, { recursive: true });
  for (const { path, text } of files) writeFileSync(path, text);
  const old = readdirSync(dist).filter((name) => !files.some(({ path }) => basename(path) === name));
  for (const name of old) rmSync(join(dist, name), { recursive: true, force: true });
}

/** @param {{ metafile: import("esbuild").Metafile }[]} builds */
function bundledPackages(builds) {
  const outputs = builds.flatMap(({ metafile }) => Object.values(metafile.outputs));
  const files = outputs.flatMap(({ inputs }) => Object.keys(inputs));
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
