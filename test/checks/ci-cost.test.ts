import { expect, test } from "vitest";
import { DAY, HOUR } from "../support/index.ts";
import { endings, jobs } from "./ci-scene.ts";
import { bury, isGraphql, watching } from "./watch.ts";

const restRequests = (github) => github.requests.filter((request) => !isGraphql(request)).length;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test("3,600 runs within ci.recent cost a request a page, although GitHub counts only 2,500", async () => {
  const { repo, github, beat } = await watching();
  const runs = times(3600, (index) => repo.run(index === 0 ? "failure" : "success", { branch: `agent/${index}` }));
  expect(await beat()).toMatchObject({ findings: [{ subject: "agent/0" }], unchecked: [] });
  expect(restRequests(github)).toBeLessThan(80);
  runs[1000].rerun("failure");
  expect((await beat()).findings).toHaveLength(2);
  expect(restRequests(github)).toBeLessThan(80);
  expect(github.spent.rest).toBeLessThan(5);
});

test.for([
  ["on main", () => ({})],
  ["on as many branches", (index) => ({ branch: `agent/${index}` })],
])("189 runs that stay in progress with green jobs %s leave a beat quiet", async ([, place]) => {
  const { repo, github, beat } = await watching();
  times(189, (index) => repo.run("in_progress", { ago: 5 * HOUR, ...jobs({ test: "success" }), ...place(index) }));
  await beat();
  bury(repo, 60);
  repo.world.clock.advance(DAY);
  await beat();
  expect(await beat()).toMatchObject({ findings: [], unchecked: [] });
  expect(restRequests(github)).toBeLessThan(3);
  expect(github.spent.rest).toBe(0);
});

test("red pull requests cost no request each, and their re-runs are noticed", async () => {
  const { repo, github, beat } = await watching();
  const pulls = times(120, () => repo.pull());
  const tests = pulls.map((pull, index) => pull.run(index % 2 ? "success" : "failure"));
  const lints = pulls.map((pull) => pull.run("success", { workflow: "Lint" }));
  expect((await beat()).findings).toHaveLength(60);
  await beat();
  expect(restRequests(github)).toBeLessThan(15);
  expect(github.spent.rest).toBe(0);

  tests[0].rerun("success");
  tests[1].rerun("failure");
  const next = await beat();
  expect(endings(next)).toEqual(["resolved"]);
  expect(next.findings).toHaveLength(60);

  // Its commit is red before and after, so it waits for its turn.
  lints[2].rerun("failure");
  for (let count = 0; count < 5; count++) await beat();
  expect((await beat()).findings).toHaveLength(61);
});

test("pull requests that another service made red cost no request each", async () => {
  const { repo, github, beat } = await watching();
  const pulls = times(40, () => repo.pull());
  for (const { head } of pulls) head.status("ci/build", "failure");
  await beat();
  expect((await beat()).findings).toHaveLength(40);
  expect(restRequests(github)).toBeLessThan(25);
  expect(github.spent.rest).toBe(0);
  pulls[39].head.status("ci/build", "success");
  expect(endings(await beat())).toEqual(["resolved"]);
});

test("a green run's jobs are read once for a failure, and not after it is fixed", async () => {
  const { repo, github, beat } = await watching();
  repo.run("failure");
  await beat();
  const skipping = () => repo.run("success", jobs({ lint: "success", "unit-tests": "skipped" }));
  for (const [push, reads] of [
    [skipping, 1],
    [skipping, 1],
    [() => repo.run("success"), 1],
    [skipping, 0],
  ]) {
    push();
    await beat();
    expect(github.requestsTo("/jobs")).toHaveLength(reads);
  }
});
