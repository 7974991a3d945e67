import { describe, expect, test } from "vitest";
import { bury, isGraphql, watching } from "../checks/watch.ts";
import { send } from "../fakes/exchange.ts";
import { faults, HOUR } from "../support/index.ts";

/** The usual reply, with its JSON changed. */
const edited =
  (edit) =>
  async ({ response, answer }) => {
    const whole = await answer();
    if (whole.status !== 200) return send(response, whole);
    const body = JSON.parse(whole.body);
    edit(body);
    send(response, { ...whole, headers: { ...whole.headers, etag: '"edited"' }, body: JSON.stringify(body) });
  };

const checksOf = ({ unchecked }) => unchecked.map(({ check }) => check);

describe("a short page", () => {
  test.for([49, 0])("of %i runs in the middle of the listing is a cause, and leaves no trace", async (length) => {
    const { repo, github, beat } = await watching();
    repo.run("failure", { workflow: "Nightly", event: "schedule", ago: HOUR });
    bury(repo, 120);
    github.fail(
      edited((body) => body.workflow_runs.splice(length)),
      { on: "/actions/runs?", times: 1 },
    );
    expect((await beat()).unchecked).toMatchObject([{ check: "ci", key: "partial", needsUser: false }]);
    expect(await beat()).toMatchObject({ findings: [{ subject: "main" }], unchecked: [] });
  });

  test("with nothing after it is the end, whatever the total", async () => {
    const { repo, github, beat } = await watching();
    repo.run("failure");
    github.fail(
      edited((body) => Object.assign(body, { total_count: 300 })),
      { on: "/actions/runs?" },
    );
    expect(await beat()).toMatchObject({ findings: [{ subject: "main" }], unchecked: [] });
  });

  test("of any other list is followed by its Link header", async () => {
    const { github, beat } = await watching({ repos: ["acme/last*"] });
    for (let index = 0; index < 110; index++) github.repo(`acme/filler-${index}`);
    github.repo("acme/last");
    github.fail(
      edited((body) => body.shift()),
      { on: "/orgs/" },
    );
    expect((await beat()).repos).toEqual(["acme/last"]);
  });
});

describe("a hole in a list leaves the rest reported and the check incomplete", () => {
  const inOverview = (edit) => [({ data }) => edit(data.r0), isGraphql];

  test.for([
    ["a pull request", ...inOverview((repo) => repo.pullRequests.nodes.push(null)), ["reviews", "blockers"]],
    ["a thread", ...inOverview((repo) => repo.pullRequests.nodes[0].reviewThreads.nodes.push(null)), ["reviews"]],
    [
      "a thread that only totalCount tells of",
      ...inOverview((repo) => repo.pullRequests.nodes[0].reviewThreads.nodes.pop()),
      ["reviews"],
    ],
    [
      "a pull request that only totalCount tells of",
      ...inOverview((repo) => repo.pullRequests.totalCount++),
      ["reviews", "blockers"],
    ],
    ["an issue", ...inOverview((repo) => repo.issues0.nodes.push(null)), ["blockers"]],
    [
      "the next page's cursor",
      ...inOverview((repo) => Object.assign(repo.pullRequests.pageInfo, { hasNextPage: true, endCursor: null })),
      ["reviews", "blockers"],
    ],
    [
      "a thread's comments",
      ({ data }) => data.nodes.fill(null, 1),
      ({ body }) => body.includes("nodes(ids"),
      ["reviews"],
    ],
  ])("%s", async ([, edit, on, checks]) => {
    const { repo, github, beat } = await watching();
    const pull = repo.pull();
    pull.run("failure");
    pull.thread();
    pull.thread();
    repo.issue({ labels: ["blocked"] });
    github.fail(edited(edit), { on, times: 1 });
    const observation = await beat();
    expect(observation.findings).toHaveLength(3);
    expect(checksOf(observation)).toEqual(checks);
    expect((await beat()).unchecked).toEqual([]);
  });
});

test("threads that come with a totalCount and no nodes end nothing, and are no news when they are back", async () => {
  const { repo, github, beat } = await watching();
  repo.pull().thread();
  const { marks } = await beat();
  const emptied = edited(({ data }) => data.r0.pullRequests.nodes[0].reviewThreads.nodes.pop());
  github.fail(emptied, { on: isGraphql, times: 1 });
  expect(await beat()).toMatchObject({ ended: [], unchecked: [{ check: "reviews", key: "partial" }] });
  expect(await beat()).toMatchObject({ marks, unchecked: [] });
});

test.for([
  ["a 500", faults.serverError(500)],
  ["an error without a type", faults.reply({ status: 200, body: '{"errors":[{"message":"Something went wrong"}]}' })],
])("a large query that gets %s is split, and not sent again for a day", async ([, fault]) => {
  const { repo, github, clock, beat } = await watching();
  for (let index = 0; index < 40; index++) repo.pull().thread();
  await beat();
  const isLarge = ({ body }) => /pullRequests\(first: [2-5]\d/.test(body);
  github.fail(fault, { on: isLarge });
  for (const isRemembered of [false, true]) {
    const { findings, unchecked } = await beat();
    expect([findings.length, unchecked, github.requestsTo(isLarge).length === 0]).toEqual([40, [], isRemembered]);
  }
  github.heal();
  clock.advance(24 * HOUR);
  await beat();
  expect(github.requestsTo(isLarge)).not.toEqual([]);
});

test("a token without the Issues right loses only labelled issues", async () => {
  const { repo, github, beat } = await watching();
  github.access.lacks = ["issues"];
  repo.pull({ labels: ["blocked"] }).thread();
  expect(await beat()).toMatchObject({
    findings: [{ check: "reviews" }, { check: "blockers" }],
    unchecked: [{ check: "blockers", key: "forbidden" }],
  });
});
