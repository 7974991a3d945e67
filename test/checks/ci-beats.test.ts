import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../support/index.ts";
import { REFUSAL } from "./ci-scene.ts";
import { bury, watching } from "./watch.ts";

const CLEAR = { lines: [], unchecked: [] };
/** Without their targets, which move with each push. */
const findingsOf = ({ findings }) => ({ findings: findings.map(({ target, ...rest }) => rest) });
const redOn = (subject) => ({ findings: [{ subject }], unchecked: [] });

/** Each gives a function that adds a run in that place. */
const PLACES = {
  main: (repo) => (outcome) => repo.run(outcome, { commit: repo.push() }),
  "agent/x": (repo) => (outcome) => repo.run(outcome, { branch: "agent/x", commit: repo.push("agent/x") }),
  "#1 Fix login": (repo) => {
    const pull = repo.pull();
    return (outcome) => pull.push().run(outcome);
  },
};

describe.for(Object.entries(PLACES))("on %s", ([subject, placeIn]) => {
  test("a streak keeps its mark and its start while it grows and scrolls away", async () => {
    const { repo, beat } = await watching();
    const run = placeIn(repo);
    run("failure");
    const [{ marks, since }] = (await beat()).findings;
    for (const outcome of ["failure", "in_progress", "cancelled", "failure", "failure", "failure"]) {
      run(outcome);
      bury(repo, 60);
      expect(await beat()).toMatchObject({ findings: [{ subject, marks, since }], unchecked: [] });
    }
    run("success");
    expect(await beat()).toMatchObject(CLEAR);
  });

  test("red, green and red again between two beats is news", async () => {
    const { repo, beat } = await watching();
    const run = placeIn(repo);
    run("failure");
    const before = await beat();
    run("success");
    bury(repo, 120);
    run("failure");
    const after = await beat();
    expect(after).toMatchObject(redOn(subject));
    expect(after.marks).not.toEqual(before.marks);
  });

  test("a re-run is noticed either way after its run has left the first page", async () => {
    const { repo, beat } = await watching();
    const run = placeIn(repo)("success");
    await beat();
    bury(repo, 120);
    expect(await beat()).toMatchObject(CLEAR);
    run.rerun("failure");
    const { marks } = await beat();
    expect(marks).toHaveLength(1);
    run.rerun("in_progress");
    expect(await beat()).toMatchObject({ marks });
    run.finish("success");
    expect(await beat()).toMatchObject(CLEAR);
  });

  test("a red attempt between two beats is not hidden by the next re-run", async () => {
    const { repo, beat } = await watching();
    const run = placeIn(repo)("success");
    await beat();
    run.rerun("failure").rerun("cancelled");
    expect(await beat()).toMatchObject(redOn(subject));
  });

  test("a run that ends red after it has left the first page is found", async () => {
    const { repo, beat } = await watching();
    const run = placeIn(repo)("in_progress");
    bury(repo, 120);
    expect(await beat()).toMatchObject(CLEAR);
    run.finish("failure");
    expect(await beat()).toMatchObject(redOn(subject));
  });

  test("a failure between pages that could not be read is found by the next beat", async () => {
    const { repo, github, beat } = await watching();
    const run = placeIn(repo);
    run("success");
    await beat();
    run("failure");
    bury(repo, 120);
    github.fail(REFUSAL, { on: /page=2$/ });
    expect((await beat()).unchecked).toMatchObject([{ check: "ci" }]);
    github.heal();
    expect(await beat()).toMatchObject(redOn(subject));
  });

  test("an outage does not make an old failure news", async () => {
    const { repo, github, clock, beat } = await watching();
    const run = placeIn(repo);
    run("failure");
    const { marks } = await beat();
    run("failure");
    github.access.lacks = ["pulls"];
    expect((await beat()).unchecked[0]).toMatchObject({ check: "ci", key: "forbidden" });
    github.access.lacks = [];
    clock.advance(HOUR);
    expect(await beat()).toMatchObject({ marks, unchecked: [] });
  });
});

describe("a watched branch", () => {
  test("a failure during a long sleep is found under hundreds of runs", async () => {
    const { repo, clock, beat } = await watching();
    repo.run("success");
    await beat();
    repo.run("failure");
    bury(repo, 400);
    clock.advance(3 * DAY);
    expect(await beat()).toMatchObject(redOn("main"));
  });

  test("a failure that was deleted or has expired is not fixed", async () => {
    const { repo, github, clock, beat } = await watching();
    repo.run("success");
    const failure = repo.run("failure");
    const { marks } = await beat();
    failure.deleted = true;
    expect(await beat()).toMatchObject({ marks });
    await beat();
    expect(github.requestsTo(/runs\/\d+$/).filter(({ status }) => status === 404)).toEqual([]);
    clock.advance(100 * DAY);
    expect(await beat()).toMatchObject({ marks, unchecked: [] });
    repo.run("success");
    expect(await beat()).toMatchObject(CLEAR);
  });

  test.for(["deleted", "disabled_manually"])("a failure ends when its workflow is %s", async (state) => {
    const { repo, beat } = await watching();
    repo.run("failure");
    await beat();
    repo.workflow("CI", { state });
    expect(await beat()).toMatchObject(CLEAR);
    repo.workflow("CI", { state: "active" });
    expect(await beat()).toMatchObject(redOn("main"));
  });

  test("a schedule is seen to be switched off and on again at once", async () => {
    const { repo, beat } = await watching();
    repo.run("success", { ago: 60 * DAY });
    repo.run("success", { event: "schedule" });
    await beat();
    repo.workflow("CI", { state: "disabled_inactivity" });
    expect(await beat()).toMatchObject(redOn("main"));
    repo.workflow("CI", { state: "active" });
    expect(await beat()).toMatchObject(CLEAR);
  });

  test("a series of cancelled nightlies stays one finding while the next one runs", async () => {
    const { repo, beat } = await watching();
    for (const days of [3, 2, 1]) repo.run("cancelled", { event: "schedule", ago: days * DAY, timedOut: days > 1 });
    const { marks } = await beat();
    for (let night = 0; night < 4; night++) {
      const run = repo.run("in_progress", { event: "schedule", timedOut: true });
      expect(await beat()).toMatchObject({ marks });
      run.finish("cancelled");
      expect(await beat()).toMatchObject({ marks });
    }
  });

  test("a queued run becomes a finding with nothing changed but the time", async () => {
    const { repo, clock, beat } = await watching();
    const run = repo.run("queued");
    expect(await beat()).toMatchObject(CLEAR);
    clock.advance(2 * HOUR);
    expect(await beat()).toMatchObject(redOn("main"));
    run.finish("in_progress");
    expect(await beat()).toMatchObject(CLEAR);
  });

  test("a branch that becomes watched is judged by its old runs too", async () => {
    const { box, repo, beat } = await watching();
    repo.run("failure", { branch: "stable", ago: 9 * DAY });
    repo.run("failure", { branch: "next", ago: 9 * DAY });
    bury(repo, 300, { ago: 2 * DAY });
    expect(await beat()).toMatchObject(CLEAR);
    repo.defaultBranch = "next";
    expect(await beat()).toMatchObject(redOn("next"));
    box.writeConfig({ repos: ["acme/app"], ci: { branches: ["stable"] } });
    expect((await beat()).findings).toHaveLength(2);
  });

  test("a wait for a runner outlasts the queued run, until one starts", async () => {
    const { repo, beat } = await watching();
    const run = repo.run("queued", { ago: 3 * HOUR });
    const { marks } = await beat();
    run.finish("cancelled");
    expect(await beat()).toMatchObject({ marks });
    const next = repo.run("queued");
    expect(await beat()).toMatchObject({ marks });
    next.finish("in_progress");
    expect(await beat()).toMatchObject(CLEAR);
  });

  test("runs that GitHub files under no workflow count until one starts", async () => {
    const { repo, beat } = await watching();
    const workflow = repo.workflow("", { path: "BuildFailed", state: "deleted" });
    repo.run("success", { ago: HOUR });
    repo.run("startup_failure", { workflow, commit: repo.push() });
    repo.pull().run("startup_failure", { workflow });
    expect((await beat()).lines).toEqual([
      "main · Actions · could not start",
      "#1 Fix login · Actions · could not start",
    ]);
    repo.run("success", { event: "dynamic", workflow: "Dependabot Updates" });
    repo.pulls[0].run("success");
    expect(await beat()).toMatchObject(redOn("main"));
    repo.run("in_progress", { commit: repo.push() });
    expect(await beat()).toMatchObject(CLEAR);
  });

  test("a broken workflow file is mended when a later push brings no run of it", async () => {
    const { repo, beat } = await watching();
    const pushBroken = () => repo.run("failure", { workflow: "PR lint", jobs: [], commit: repo.push() });
    pushBroken();
    const { marks } = await beat();
    pushBroken();
    repo.push();
    expect(await beat()).toMatchObject({ marks });
    expect(await beat()).toMatchObject(CLEAR);
    repo.push();
    expect(await beat()).toMatchObject(CLEAR);
    pushBroken();
    expect(await beat()).toMatchObject(redOn("main"));
  });

  test("mending a workflow's file does not clear what failed before it broke", async () => {
    const { repo, beat } = await watching();
    repo.run("failure", { event: "schedule" });
    repo.run("failure", { jobs: [], commit: repo.push() });
    repo.run("success", { workflow: "Lint", commit: repo.push() });
    expect((await beat()).lines).toEqual(["main · CI › unit-tests › Run the suite"]);
  });
});

describe("another service's failure", () => {
  test("stands until that service passes", async () => {
    const { repo, beat } = await watching();
    repo.head().status("ci/build", "failure");
    const { findings } = findingsOf(await beat());
    const changes = [() => repo.push(), () => repo.run("success"), () => repo.head().status("ci/build", "pending")];
    for (const change of changes) {
      change();
      expect(await beat()).toMatchObject({ findings });
    }
    repo.head().status("ci/build", "success");
    expect(await beat()).toMatchObject(CLEAR);
  });

  test("ends when the service has been silent for three days", async () => {
    const { repo, clock, beat } = await watching();
    repo.head().status("ci/build", "failure");
    await beat();
    repo.run("success", { commit: repo.push() });
    clock.advance(3 * DAY);
    expect(await beat()).toMatchObject(CLEAR);
  });

  test("that a fine-grained token cannot name stands while the head is red", async () => {
    const { repo, github, beat } = await watching();
    github.access.fineGrainedFor = "acme";
    repo.head().checkRun("Deploy", "failure");
    const lines = ["main · another CI service"];
    expect(await beat()).toMatchObject({ lines });
    repo.run("failure", { event: "dynamic" });
    expect(await beat()).toMatchObject({ lines });
    repo.push().checkRun("Deploy", "success");
    expect(await beat()).toMatchObject(CLEAR);
  });
});

describe("a pull request's failure", () => {
  test("stands while its new head gets no run of that event, as with a merge conflict", async () => {
    const { repo, beat } = await watching();
    const pull = repo.pull();
    pull.run("failure");
    const { findings } = findingsOf(await beat());
    pull.push();
    expect(await beat()).toMatchObject({ findings });
    pull.run("success", { workflow: "Labeler", event: "pull_request_target" });
    pull.run("success", { event: "pull_request_review" });
    expect(await beat()).toMatchObject({ findings });
    pull.run("success");
    expect(await beat()).toMatchObject(CLEAR);
  });

  test("keeps the mark of its branch's failure, and gives it back", async () => {
    const { repo, beat } = await watching();
    const push = () => repo.run("failure", { branch: "x", commit: repo.push("x") });
    push();
    const { marks } = await beat();
    push();
    const pull = repo.pull({ branch: "x" });
    expect(await beat()).toMatchObject({ ...redOn("#1 Fix login"), marks });
    for (let count = 0; count < 5; count++) push();
    await beat();
    pull.close();
    expect(await beat()).toMatchObject({ ...redOn("x"), marks });
  });

  test("ends when the pull request is merged", async () => {
    const { repo, beat } = await watching();
    repo.pull().run("failure");
    await beat();
    repo.pulls[0].merge();
    expect(await beat()).toMatchObject(CLEAR);
  });
});

describe("another branch's failure", () => {
  test.for([
    ["ci.recent has passed", ({ clock }) => clock.advance(DAY)],
    ["the branch is deleted", ({ repo }) => repo.deleteBranch("x")],
  ])("ends when %s, and costs nothing afterwards", async ([, change]) => {
    const world = await watching();
    world.repo.run("failure", { branch: "x" });
    expect(await world.beat()).toMatchObject(redOn("x"));
    change(world);
    expect(await world.beat()).toMatchObject(CLEAR);
    await world.beat();
    expect(world.github.spent.rest).toBe(0);
  });

  test("is noticed in a re-run among hundreds of branches, for a few requests", async () => {
    const { repo, github, beat } = await watching();
    const runs = Array.from({ length: 300 }, (_, index) => repo.run("success", { branch: `agent/${index}` }));
    await beat();
    await beat();
    expect(github.spent.rest).toBe(0);
    runs[0].rerun("failure");
    expect(await beat()).toMatchObject(redOn("agent/0"));
    expect(github.requests.length).toBeLessThan(15);
  });
});

describe("a repository", () => {
  test("keeps its findings when it is renamed", async () => {
    const { repo, beat } = await watching();
    repo.run("failure");
    const [{ key, marks }] = (await beat()).findings;
    repo.rename("acme/application");
    expect(await beat()).toMatchObject({ findings: [{ repo: "acme/app", key, marks }], unchecked: [] });
  });

  test("does not inherit the failures of an earlier one of its name", async () => {
    const { repo, github, beat } = await watching();
    repo.run("failure");
    await beat();
    repo.deleted = true;
    github.repo("acme/app").run("success");
    expect(await beat()).toMatchObject(CLEAR);
  });
});
