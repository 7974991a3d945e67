import { describe, expect, test } from "vitest";
import { bury, isGraphql, watching } from "../checks/watch.ts";
import { seededRandom } from "../fakes/faults.ts";
import { DAY, HOUR } from "../support/index.ts";

const STATE = "state/cache/github.json";
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Holds every request until no more arrive, then answers them together. Gives how often it did. */
async function roundTrips(github, work) {
  let trips = 0;
  let wave = null;
  let timer = null;
  const remove = github.onRequest(() => {
    wave ??= deferred();
    clearTimeout(timer);
    timer = setTimeout(() => {
      trips++;
      wave.resolve();
      wave = null;
    }, 300);
    return wave.promise;
  });
  await work().finally(remove);
  return trips;
}

function deferred() {
  const parts = {};
  parts.promise = new Promise((resolve) => Object.assign(parts, { resolve }));
  return parts;
}

describe("cost", () => {
  test("a quiet beat is one round trip and no REST quota, whatever is open", async () => {
    const { repo, github, beat } = await watching({ repos: ["acme/*"], ci: { branches: ["release/*"] } });
    repo.run("failure", { workflow: "Nightly", event: "schedule", ago: 2 * DAY });
    repo.run("success", { branch: "release/1", ago: 2 * DAY });
    repo.run("failure", { tag: "v1" });
    repo.head().status("ci/build", "failure");
    repo.pull().run("failure");
    repo.pull().thread();
    repo.issue({ labels: ["BLOCKED"] });
    bury(repo, 300);
    const { findings } = await beat();
    expect(findings).toHaveLength(6);
    expect(await roundTrips(github, async () => expect(await beat()).toMatchObject({ findings }))).toBe(1);
    expect(github.spent).toEqual({ rest: 0, points: 1 });
  });

  test("a first beat on seven repositories takes four round trips, with failures and their logs to look into", async () => {
    const names = times(7, (index) => `acme/r${index}`);
    const { github, beat } = await watching({ repos: names });
    for (const repo of names.map((name) => github.repo(name))) {
      repo.pull().run("failure");
      repo.pull().thread();
    }
    expect(await roundTrips(github, beat)).toBe(4);
  });

  test("100 repositories cost 25 points, with at most 48 requests at once", async () => {
    const { github, beat } = await watching({ repos: ["acme/r*"] });
    times(100, (index) => github.repo(`acme/r${index}`).pull().run("success"));
    await beat();
    expect(github.peakConcurrency).toBeLessThanOrEqual(48);
    await beat();
    expect(github.spent).toEqual({ rest: 0, points: 25 });
  });

  test("500 open pull requests are all read, without a request for each", async () => {
    const { repo, github, beat } = await watching();
    const pulls = times(500, () => repo.pull());
    const runs = pulls.map((pull) => pull.run("success", { ago: 3 * DAY }));
    pulls[499].thread();
    expect((await beat()).findings).toHaveLength(1);
    expect(github.requests.length).toBeLessThan(50);
    runs[0].rerun("failure");
    expect((await beat()).findings).toHaveLength(2);
    expect(github.requestsTo(isGraphql)).toHaveLength(10);
    expect(await roundTrips(github, beat)).toBe(1);
  });

  test("pages asked for at once miss no pull request, as others close, reopen and open", async () => {
    const { repo, beat } = await watching({ pulls: { staleAfter: "1m" } });
    times(130, () => repo.pull());
    const random = seededRandom(4);
    for (const shareClosed of [0.1, 0.6, 0, 0.02, 0.9, 0.1]) {
      for (const pull of repo.pulls) pull.state = random() < shareClosed ? "CLOSED" : "OPEN";
      times(7, () => repo.pull());
      const { findings, unchecked } = await beat();
      const open = repo.pulls.filter(({ state }) => state === "OPEN").map(({ number }) => `pull:${number}`);
      expect([findings.map(({ key }) => key), unchecked]).toEqual([open, []]);
    }
  });

  test("seven busy repositories cost seven points", async () => {
    const names = times(7, (index) => `acme/r${index}`);
    const { github, beat } = await watching({ repos: names });
    for (const name of names) times(15, () => github.repo(name).pull().review("COMMENTED", "reviewer", { body: "No" }));
    expect((await beat()).findings).toHaveLength(105);
    await beat();
    expect(github.spent).toEqual({ rest: 0, points: 7 });
  });

  test("60 workflows are each judged, however deep they lie", async () => {
    const { repo, github, beat } = await watching();
    times(60, (index) =>
      times(5, () => repo.run(index % 20 ? "success" : "failure", { workflow: `W${index}`, ago: 2 * DAY })),
    );
    expect((await beat()).findings).toHaveLength(3);
    expect((await beat()).findings).toHaveLength(3);
    expect(github.spent.rest).toBe(0);
  });
});

describe("the cache", () => {
  test("stops growing", async () => {
    const { box, repo, clock, beat } = await watching();
    const sizes = [];
    for (let day = 0; day < 60; day++) {
      for (const pull of repo.pulls) pull.merge();
      repo.pull().thread();
      repo.pulls.at(-1).run("failure");
      repo.run("failure", { branch: `agent/${day}` });
      repo.run("failure", { commit: repo.push() });
      repo.push().status(`ci/${day}`, "failure");
      bury(repo, 55);
      await beat();
      sizes.push(box.read(STATE).length);
      clock.advance(23 * HOUR);
    }
    expect(sizes[59]).toBeLessThan(sizes[20] * 1.02);
  });

  test("forgets a repository that has not been watched for a month", async () => {
    const { box, github, clock, beat } = await watching();
    await beat({ repos: [github.repo("acme/other").fullName] });
    clock.advance(31 * DAY);
    await beat();
    expect(Object.keys(JSON.parse(box.read(STATE)).repos)).toEqual(["acme/app"]);
  });

  test("is not written by a dry run, and stops nothing where it cannot be", async () => {
    const { box, repo, beat } = await watching();
    repo.run("failure");
    await beat({ dryRun: true });
    expect(box.files()).toEqual(["config.yaml"]);
    box.write("state/cache", "a file in the folder's place");
    expect(await beat()).toMatchObject({ findings: [{ subject: "main" }], unchecked: [] });
  });

  test("is rebuilt when cut short, and for one repository when its entry is unusable", async () => {
    const { box, repo, beat } = await watching();
    repo.run("failure");
    const { findings } = await beat();
    box.write(STATE, box.read(STATE).slice(0, 500));
    expect(await beat()).toMatchObject({ findings, unchecked: [] });
    box.write(STATE, box.read(STATE).replace('"history":', '"lost":'));
    expect((await beat()).unchecked).toMatchObject([{ check: "ci", key: "unexpected" }]);
    expect(await beat()).toMatchObject({ findings, unchecked: [] });
  });
});
