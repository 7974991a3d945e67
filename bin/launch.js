// Runs the bundle with the code that V8 compiled for it last time, which saves over a third of a start.
// This folder is CommonJS, because Node's loader of ES modules takes no such cache and is slower to start.
const { closeSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { Script } = require("node:vm");
const { crc32 } = require("node:zlib");

const DIST = join(__dirname, "..", "dist");
/** A cache starts with two 32-bit numbers: its checksum, and how many imports the run that saved it made. */
const HEADER = 8;

/** @type {Map<string, unknown>} */
const packages = new Map();

/** @param {string[]} args */
module.exports = function launch(args) {
  const [command = ""] = args;
  // A cache for each command, so that none loads the code of the others.
  const { main } = run("heartbeat", /^[a-z]{1,20}$/.test(command) ? `heartbeat-${command}` : "heartbeat");
  // Node would end with 0 if the command were left waiting for something that cannot come.
  const fail = () => {
    process.exitCode = 1;
  };
  process.once("beforeExit", fail);
  main(args).then(() => process.off("beforeExit", fail));
};

/** Gives one of Node's modules, or a package that the build has set apart. @param {string} name */
function load(name) {
  if (!name.startsWith("./")) return require(name);
  if (!packages.has(name)) packages.set(name, run(name, name));
  return packages.get(name);
}

/** Gives what a file in dist/ exports. @param {string} name @param {string} cacheName */
function run(name, cacheName) {
  const filename = join(DIST, `${name}.cjs`);
  const source = readFileSync(filename);
  // Beside the code, since whoever can write a cache decides what runs.
  const path = join(DIST, `${cacheName}.cache`);
  // V8 would run a cache that is damaged, made from other code of the same length, or made by another build of Node.
  const origin = crc32(source, crc32(`${process.execPath} ${process.version} ${process.arch}`));
  const cache = readCache(path, origin);
  const script = new Script(source.toString(), { filename, cachedData: cache?.code });

  let imports = 0;
  process.on("exit", (exitCode) => {
    // A cache holds only the functions that have run. A run that gets further, as a beat after `check --help`, adds its own.
    const isEnough = cache && !script.cachedDataRejected && imports <= cache.imports;
    if (!isEnough && exitCode === 0) saveCache(path, origin, { script, imports });
  });
  const countAndLoad = (/** @type {string} */ imported) => {
    imports++;
    return load(imported);
  };
  return script.runInThisContext()(countAndLoad, pathToFileURL(filename).href);
}

/** @param {string} path @param {number} origin */
function readCache(path, origin) {
  try {
    const file = readFileSync(path);
    if (file.readUInt32LE(0) !== crc32(file.subarray(4), origin)) return null;
    return { imports: file.readUInt32LE(4), code: file.subarray(HEADER) };
  } catch {
    return null;
  }
}

/** @param {string} path @param {number} origin @param {{ script: Script, imports: number }} run */
function saveCache(path, origin, { script, imports }) {
  const draft = `${path}.${process.pid}`;
  try {
    // First, so that a read-only copy does not prepare a cache on every run.
    closeSync(openSync(draft, "wx", 0o644));
    try {
      const file = Buffer.concat([Buffer.alloc(HEADER), script.createCachedData()]);
      file.writeUInt32LE(imports, 4);
      file.writeUInt32LE(crc32(file.subarray(4), origin), 0);
      writeFileSync(draft, file, { flag: "r+" });
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // Without a cache the next start is slower, and that is all.
  }
}
