import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT, sandbox } from "./support/index.ts";

const SAYS = (word) =>
  `(function(require){return{async main([,more]){if(more)require("node:os");console.log("${word}")}}})`;

/** The launcher, before a bundle of one line. */
async function launcher(bundle = SAYS("hello")) {
  const box = await sandbox();
  const root = join(box.root, "copy");
  cpSync(join(PROJECT, "bin"), join(root, "bin"), { recursive: true });
  const code = box.write(join(root, "dist/heartbeat.cjs"), bundle);
  const cache = join(root, "dist/heartbeat-check.cache");
  const run = (words = ["check"], options = {}, flags = []) =>
    box.exec("node", [...flags, join(root, "bin/heartbeat.js"), ...words], options);
  return { box, code, cache, run, version: () => statSync(cache).ino, dist: () => readdirSync(join(root, "dist")) };
}

const SAID_HELLO = { code: 0, stdout: "hello\n", stderr: "" };

test("a cache is saved once, outside the home folder, and again by a run that gets further", async () => {
  const { box, cache, run, version } = await launcher();
  const umask = process.umask(0);
  await run().finally(() => process.umask(umask));
  expect([statSync(cache).mode & 0o777, box.files(box.userHome)]).toEqual([0o644, []]);
  const first = version();
  expect([await run(), version()]).toMatchObject([SAID_HELLO, first]);
  await run(["check", "more"]);
  const second = version();
  await run();
  expect([second === first, version()]).toEqual([false, second]);
});

test.each([
  ["is empty", () => ""],
  ["is cut short", (bytes) => bytes.subarray(0, -20)],
  ["has a changed letter", (bytes) => Buffer.from(bytes.toString("latin1").replace("hello", "wrong"), "latin1")],
])("a cache that %s is not run, and is replaced", async (_, damage) => {
  const { cache, run, version } = await launcher();
  await run();
  const before = version();
  writeFileSync(cache, damage(readFileSync(cache)));
  expect(await run()).toMatchObject(SAID_HELLO);
  expect(version()).not.toBe(before);
});

test("a cache of other code of the same length is not run", async () => {
  const { code, run } = await launcher();
  await run();
  writeFileSync(code, SAYS("later"));
  expect((await run()).stdout).toBe("later\n");
});

test.each([
  ["another version", "--import=data:text/javascript,Object.defineProperty(process,'version',{value:'v99.0.0'})"],
  ["other flags", "--no-opt"],
])("a cache from a Node with %s is replaced", async (_, flag) => {
  const { run, version } = await launcher();
  await run(["check"], {}, [flag]);
  const before = version();
  expect(await run()).toMatchObject(SAID_HELLO);
  expect(version()).not.toBe(before);
});

test.each(["ENOSPC", "EROFS"])("a cache that cannot be written (%s) changes nothing", async (disk) => {
  const { run, dist } = await launcher();
  expect([await run(["check"], { disk }), dist()]).toMatchObject([SAID_HELLO, ["heartbeat.cjs"]]);
});

test("no typed text becomes a path", async () => {
  const { run, dist } = await launcher();
  await run(["../../check"]);
  expect(dist()).toEqual(["heartbeat.cache", "heartbeat.cjs"]);
});

test("a command that is left waiting for nothing fails, and leaves no cache", async () => {
  const { run, dist } = await launcher("(function(){return{main:()=>new Promise(()=>{})}})");
  expect([(await run()).code, dist()]).toEqual([1, ["heartbeat.cjs"]]);
});
