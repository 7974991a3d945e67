// Makes a clone ready to run: installs what is missing and builds what is stale.
// It leaves standard output to the command that follows, whose output may be JSON or a plist.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const stampPath = join(root, "dist", ".sources");

try {
  if (!hasLockedPackages()) installPackages();
  await buildIfStale();
  unlinkTemporaryClone();
} catch (error) {
  console.error(`heartbeat could not be built: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}

function hasLockedPackages() {
  return Object.entries(readJson("package-lock.json").packages).every(([folder, { version, optional }]) => {
    const manifest = join(folder, "package.json");
    return optional || !folder || (existsSync(join(root, manifest)) && readJson(manifest).version === version);
  });
}

function installPackages() {
  console.error("Installing the packages that heartbeat is built from…");
  // Under `npm install -g` or `npm pack --dry-run`, this npm would inherit those settings.
  const here = ["--global=false", "--location=project", "--dry-run=false", "--prefix", root];
  const quietly = ["--no-audit", "--no-fund", "--loglevel=error"];
  const { status, error } = spawnSync("npm", ["ci", ...here, ...quietly, "--include=dev", "--ignore-scripts"], {
    cwd: root,
    stdio: ["ignore", process.stderr, process.stderr],
  });
  if (status !== 0) throw error ?? new Error("npm ci failed.");
}

async function buildIfStale() {
  const stamp = hashSources();
  if (existsSync(stampPath) && readFileSync(stampPath, "utf8") === stamp) return;
  const { bundle } = await import("./build.js");
  await bundle(root);
  writeFileSync(stampPath, stamp);
}

function hashSources() {
  const sources = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => join("src", name));
  const hash = createHash("sha256");
  for (const path of ["package.json", "package-lock.json", "scripts/build.js", ...sources.sort()]) {
    hash.update(path).update(readFileSync(join(root, path)));
  }
  return hash.digest("hex");
}

/**
 * For `npm install -g git+URL`, npm first links the package's global folder to a temporary clone, then unpacks
 * through that link and deletes the clone, which leaves no command. An empty folder in its place gets the files.
 */
function unlinkTemporaryClone() {
  const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global_prefix: prefix } = process.env;
  if (!fromGit || !prefix) return;
  const installed = join(prefix, "lib", "node_modules", readJson("package.json").name);
  if (!existsSync(installed) || realpathSync(installed) !== root) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

/** @param {string} path */
function readJson(path) {
  return JSON.parse(readFileSync(join(root, path), "utf8"));
}
