import { describe, expect, test } from "vitest";
import { faults, githubFaults, HOUR } from "../support/index.ts";
import { BREAKDOWNS, mend, STALLS } from "./breakdowns.ts";
import { alerts, beat, breakMain, expectWholePicture, named, OLD_FINDINGS, quickBeat, scene } from "./scene.ts";

const LIMITS = [
  ["limits with 429", (github) => github.fail(githubFaults.restLimit(429))],
  ["sets a secondary limit for a minute", (github) => github.fail(githubFaults.secondaryLimit({ retryAfter: 60 }))],
  ["sets a secondary limit without an end", (github) => github.fail(githubFaults.secondaryLimit())],
  ["has no REST quota left", (github) => Object.assign(github.access.rest, { remaining: 0 })],
];

async function expectOutageSurvived(context, breakDown, config = {}) {
  const { box, app, configure } = await scene({ context });
  await quickBeat(box);
  breakMain(app);
  await breakDown(box.github);
  configure(config);

  const during = await beat(box);
  expect(during).toMatchObject({ code: 0, json: { delivery: "sent", resolved: [] } });
  expect(named(during.json.unchecked)).toContain("ci acme/app");
  expect(named(during.json.findings)).toEqual(OLD_FINDINGS);

  await mend(box.github);
  configure({});
  box.clock.advance(HOUR);
  const after = await quickBeat(box);
  expectWholePicture(after);
  expect(alerts(after.sent)).toHaveLength(1);
}

// These mostly wait, so they run side by side.
describe("the beat says so and loses nothing when GitHub", () => {
  test.concurrent.for([...BREAKDOWNS, ...LIMITS])("%s", ([, breakDown], context) =>
    expectOutageSurvived(context, breakDown),
  );
});

describe("the beat still reports in time when GitHub", () => {
  test.concurrent.for(STALLS)("%s", ([, breakDown], context) =>
    expectOutageSurvived(context, breakDown, { timeout: "9s" }),
  );
});

test.each([
  ["has no quota left", (github) => Object.assign(github.access.graphql, { remaining: 0 })],
  ["answers RATE_LIMIT", (github) => github.fail(githubFaults.graphqlLimit("RATE_LIMIT"), { on: "/graphql" })],
  ["times out with 504", (github) => github.fail(faults.serverError(504), { on: "/graphql" })],
])("when GraphQL %s, CI is still checked and reviews stay open", async (_name, breakDown) => {
  const { box, app } = await scene();
  await quickBeat(box);
  breakMain(app);
  breakDown(box.github);
  const { json, sent } = await quickBeat(box);
  expect(alerts(sent)).toHaveLength(1);
  expect(named(json.unchecked)).toContain("reviews acme/site");
  expect(json.resolved).toEqual([]);
});

test("a reply cut short is never remembered under its ETag", async () => {
  const { box, app } = await scene({ config: { repos: ["acme/app"] } });
  breakMain(app);
  box.github.fail(faults.cutBodyCleanly, { on: "/actions/" });
  expect((await quickBeat(box)).json.status).toBe("incomplete");
  box.github.heal();
  expectWholePicture(await quickBeat(box), ["ci acme/app"]);
});

test("with one request in five failing, each failure is found or said to be unchecked", async () => {
  const { box } = await scene({ config: { repos: ["fleet/*"] } });
  const repos = Array.from({ length: 12 }, (_unused, index) => box.github.repo(`fleet/service-${index}`));
  for (const repo of repos) repo.run("success");
  const choice = [faults.reset, faults.cutBody, faults.cutBodyCleanly, faults.signInPage, faults.serverError(503)];
  box.github.fail(faults.atRandom({ seed: 6, faults: choice }));

  const broken = [];
  for (const repo of repos.slice(0, 5)) {
    breakMain(repo);
    broken.push(`ci ${repo.fullName}`);
    const { json } = await quickBeat(box);
    const accounted = named([...json.findings, ...json.unchecked]);
    const wholeGlobUnchecked = json.unchecked.some((cause) => !cause.repo?.includes("service"));
    expect(broken.filter((name) => !accounted.includes(name) && !wholeGlobUnchecked)).toEqual([]);
    expect(json.resolved).toEqual([]);
  }
  expect(box.github.requests.filter(({ status }) => status === 503)).not.toEqual([]);

  box.github.heal();
  expectWholePicture(await quickBeat(box), broken);
  const rung = JSON.stringify(alerts(box.telegram.messages));
  for (const repo of repos.slice(0, 5)) expect(rung).toContain(repo.fullName);
});
