import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { createContext } from "../../src/app/context.ts";
import { describeForAgent, show } from "../../src/app/show/show.ts";
import { watching } from "../checks/watch.ts";
import { FakeLogHost } from "../fakes/github/log-host.ts";
import { failedLog, filler } from "../logs/write.ts";
import { faults } from "../support/index.ts";

const WHY = "src/cart.ts(4,7): error TS2322: Type 'string' is not assignable to type 'number'.";
const LOG = failedLog(WHY, "npx tsc");

async function failing(log = LOG, config = {}) {
  const watch = await watching(config);
  const { box, github, repo } = watch;
  const run = repo.run("failure", { log });
  const context = { ...createContext(box.env), now: box.clock.now };
  const beat = async (options) => {
    const seen = await watch.beat(options);
    const reads = github.requestsTo(/\/logs$/).length;
    return { ...seen, reads, whys: seen.findings.map(({ why }) => why), id: seen.ledger.findings[0]?.id };
  };
  const loseCache = () => rmSync(box.path("state/cache"), { recursive: true });
  return { ...watch, run, context, beat, loseCache, host: await github.neighbour(FakeLogHost) };
}

test("a failure's log is read once, without the token, and its why outlives the cache", async () => {
  const { beat, host, loseCache, run } = await failing();
  expect(await beat()).toMatchObject({ whys: [WHY], reads: 1 });
  expect(await beat()).toMatchObject({ whys: [WHY], reads: 0 });
  loseCache();
  expect(await beat()).toMatchObject({ whys: [WHY], reads: 0 });
  run.rerun("failure");
  expect(await beat()).toMatchObject({ whys: [WHY], reads: 1 });
  expect([host.requests.length, host.authorizations]).toEqual([2, []]);
});

test.each([403, 404, 410])("a log refused with %i is not asked for again, and changes no verdict", async (status) => {
  const { beat, github, loseCache } = await failing();
  github.fail(faults.reply({ status }), { on: /\/logs$/ });
  expect(await beat()).toMatchObject({ whys: [undefined], reads: 1, unchecked: [] });
  expect((await beat()).reads).toBe(0);
  loseCache();
  expect(await beat()).toMatchObject({ whys: [undefined], reads: 0, unchecked: [] });
});

test("a cut log gives no why, and is tried three times in all", async () => {
  const { beat, host } = await failing(failedLog(`${WHY}\n${filler(100)}`));
  host.fail(faults.cutBody);
  for (const reads of [1, 1, 1, 0]) expect(await beat()).toMatchObject({ whys: [undefined], reads, unchecked: [] });
});

test.each([
  ["hangs", faults.hang],
  ["drips", faults.slowDrip(20)],
])("a log that %s is given up, and read on the next beat", async (_, fault) => {
  const { beat, host } = await failing(LOG, { timeout: "6s" });
  host.fail(fault, { times: 1 });
  expect(await beat()).toMatchObject({ whys: [undefined], unchecked: [] });
  expect(await beat()).toMatchObject({ whys: [WHY], reads: 1 });
});

test("of many failures the most urgent 30 are read, and show fetches any other", async () => {
  const { beat, repo, context, clock } = await failing();
  for (let index = 0; index < 34; index++) {
    clock.advance(1000);
    repo.pull().run("failure", { log: LOG });
  }
  const { findings, reads, ledger } = await beat();
  expect(reads).toBe(30);
  expect(findings.flatMap(({ why, target }) => (why ? [] : target.pull.number)).sort()).toEqual([1, 2, 3, 4, 5]);
  expect((await beat()).reads).toBe(0);
  const { id } = ledger.findings.find(({ finding }) => !finding.why);
  expect(await show(context, id, { untrusted: false })).toMatchObject({ why: WHY, missing: [] });
});

test("a log past the limit is read by its end", async () => {
  const end = Buffer.from(LOG);
  const log = Buffer.alloc(65 * 1024 * 1024, `${"x".repeat(999)}\n`);
  end.copy(log, log.length - end.length);
  const { beat, host } = await failing(log);
  expect((await beat()).whys).toEqual([WHY]);
  expect(host.requests.map(({ headers }) => headers.range)).toEqual([undefined, "bytes=63963136-68157439"]);
});

test("a renamed repository's log is found", async () => {
  const { beat, repo, host } = await failing();
  repo.rename("acme/shop");
  expect([(await beat()).whys, host.authorizations]).toEqual([[WHY], []]);
});

test("excerpts are kept while their failure is open, and never in a dry run", async () => {
  const { beat, box, repo } = await failing();
  expect((await beat({ dryRun: true })).whys).toEqual([WHY]);
  expect(box.files("state")).toEqual([]);
  await beat();
  expect(box.files("state/cache/excerpts")).toHaveLength(1);
  repo.push();
  repo.run("success");
  await beat();
  await beat();
  expect(box.files("state/cache/excerpts")).toEqual([]);
});

test("show needs no network for a kept excerpt, and says what is missing without one", async () => {
  const { beat, github, context, loseCache, run } = await failing();
  const { id } = await beat();
  await github.stop();
  const view = await show(context, `/show_${id}`, { untrusted: false });
  expect(view).toMatchObject({ id, why: WHY, sha: run.commit.sha, branch: "main", threads: [], missing: [] });
  expect(view.excerpt).toContain(WHY);
  loseCache();
  expect(await show(context, id, { untrusted: false })).toMatchObject({
    why: WHY,
    excerpt: [],
    missing: [expect.stringMatching(/^The log could not be read: .* could not be reached/)],
  });
});

test("the command prints the view, hides credentials everywhere, and refuses an unknown id", async () => {
  const { beat, box, context } = await failing(failedLog("Error: cannot connect to postgres://app:hunter2@db/shop"));
  const { id } = await beat();
  const [text, unknown] = await Promise.all([box.run(["show", id]), box.run(["show", "zzzzz", "--json"])]);
  expect(text.stdout).toContain("↳ Error: cannot connect to postgres://app:[secret]@db/shop");
  expect(text.stdout).toBe(`${await describeForAgent(context, id)}\n`);
  expect(box.files("state").filter((file) => box.read(file).includes("hunter2"))).toEqual([]);
  expect(unknown).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(`${id} (acme/app main)`) });
});
