import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../support/index.ts";
import { answering, editLedger, endings, jobs, loseCache, replaceEvidence } from "./ci-scene.ts";
import { bury, watching } from "./watch.ts";

const configure =
  (config) =>
  ({ box }) =>
    box.writeConfig({ repos: ["acme/app"], ...config });
const wait =
  (time) =>
  ({ clock }) =>
    clock.advance(time);
const setState =
  (state) =>
  ({ repo }) =>
    repo.workflow("CI", { state });

const redMain = (repo) => repo.run("failure");
const redPull = (repo) => repo.pull().run("failure");
const redBranch = (repo) => repo.run("failure", { branch: "x" });
const redService = (repo) => repo.head().status("ci/build", "failure");
const redQueue = (repo) => repo.queueRun(repo.pull(), "failure");
const waiting = (repo) => repo.run("waiting");
const stopped = (repo) => repo.run("success", { event: "schedule", ago: 16 * DAY });

/** Each: what is wrong, what happens next, and how the finding ends. */
const ENDINGS = {
  "main passes": [redMain, ({ repo }) => repo.run("success"), "resolved"],
  "its run is re-run and passes": [redMain, ({ repo }) => repo.runs[0].rerun("success"), "resolved"],
  "its run passes and is re-run again": [
    redMain,
    ({ repo }) => repo.runs[0].rerun("success").rerun("in_progress"),
    "resolved",
  ],
  "its workflow is deleted": [redMain, setState("deleted"), "resolved"],
  "its workflow is disabled": [redMain, setState("disabled_manually"), "its workflow was disabled"],
  "its workflow is ignored": [
    redMain,
    configure({ ci: { ignoreWorkflows: ["CI"] } }),
    "ci.ignoreWorkflows leaves its workflow out",
  ],
  "another branch is made the default": [
    (repo) => repo.run("failure", { event: "schedule" }),
    ({ repo }) => Object.assign(repo, { defaultBranch: "next" }),
    "its branch is no longer watched",
  ],
  "the repository is replaced": [
    redMain,
    ({ repo, github }) => [Object.assign(repo, { deleted: true }), github.repo("acme/app")],
    "another repository has taken this name",
  ],
  "the pull request passes": [redPull, ({ repo }) => repo.pulls[0].push().run("success"), "resolved"],
  "the pull request is closed": [redPull, ({ repo }) => repo.pulls[0].close(), "resolved"],
  "its author is left out": [
    redPull,
    configure({ pulls: { authors: ["someone"] } }),
    "pulls.authors leaves its author out",
  ],
  "its head is ignored": [
    redPull,
    configure({ ci: { ignoreBranches: ["change-*"] } }),
    "ci.ignoreBranches leaves its branch out",
  ],
  "the next push does not run its workflow": [
    (repo) => repo.pull().run("failure", { event: "push" }),
    ({ repo }) => repo.pulls[0].push().run("success", { event: "push", workflow: "Docs" }),
    "its workflow did not run on the next push",
  ],
  "the pull request's next commit does not run its workflow": [
    redPull,
    ({ repo }) => repo.pulls[0].push().run("success", { workflow: "Docs" }),
    "its workflow did not run on the next push",
  ],
  "a release grows old, and its workflow has passed on the next pull request": [
    (repo) => repo.pull({ branch: "develop" }).merge().run("failure"),
    ({ repo, clock }) => [repo.pull({ branch: "develop" }).push().run("success"), clock.advance(DAY)],
    "ci.recent has passed",
  ],
  "the queue passes": [redQueue, ({ repo }) => repo.queueRun(repo.pulls[0], "success"), "resolved"],
  "a push follows the queue's failure": [redQueue, ({ repo }) => repo.pulls[0].push(), "a push replaced its commit"],
  "the branch is deleted": [redBranch, ({ repo }) => repo.deleteBranch("x"), "resolved"],
  "the branch passes": [redBranch, ({ repo }) => repo.run("success", { branch: "x" }), "resolved"],
  "the branch passes and gets a pull request": [
    redBranch,
    ({ repo }) => repo.pull({ branch: "x" }).push().run("success", { event: "push" }),
    "resolved",
  ],
  "the branch grows old": [redBranch, wait(DAY), "ci.recent has passed"],
  "the other service passes": [redService, ({ repo }) => repo.push().status("ci/build", "success"), "resolved"],
  "the other service falls silent": [
    redService,
    ({ repo, clock }) => [repo.run("success", { commit: repo.push() }), clock.advance(3 * DAY)],
    "that service has not reported for 3 days",
  ],
  "other services are turned off": [redService, configure({ ci: { external: false } }), "ci.external is off"],
  "the deploy is approved": [waiting, ({ repo }) => repo.runs[0].finish("in_progress"), "resolved"],
  "a deploy that later runs skipped is approved, off the first page": [
    (repo) => [waiting(repo), repo.run("success", jobs({ lint: "success", "unit-tests": "skipped" })), bury(repo, 60)],
    ({ repo }) => repo.runs.at(-1).finish("success"),
    "resolved",
  ],
  "the waiting run is deleted": [
    waiting,
    ({ repo }) => Object.assign(repo.runs[0], { deleted: true }),
    "GitHub no longer has its run",
  ],
  "the pull request's runs are approved": [
    (repo) => repo.pull().run("action_required"),
    ({ repo }) => repo.runs[0].rerun("in_progress"),
    "resolved",
  ],
  "the schedule runs again": [stopped, ({ repo }) => repo.run("success", { event: "schedule" }), "resolved"],
  "the schedule is taken out of its file": [stopped, ({ repo }) => repo.workflow("CI", { cron: null }), "resolved"],
  "the schedule is switched on again": [
    (repo) => [stopped(repo), repo.workflow("CI", { state: "disabled_inactivity" })],
    setState("active"),
    "resolved",
  ],
};

describe.for([
  ["with the cache", () => {}],
  ["without the cache", loseCache],
])("%s, a finding ends when", ([, lose]) => {
  test.for(Object.entries(ENDINGS))("%s", async ([, [arrange, change, ending]]) => {
    const world = await watching();
    arrange(world.repo);
    expect((await world.beat()).findings).toHaveLength(1);
    change(world);
    lose(world.box);
    const after = await world.beat();
    expect({ ...after, ended: endings(after) }).toMatchObject({ findings: [], unchecked: [], ended: [ending] });
    lose(world.box);
    expect(await world.beat()).toMatchObject({ findings: [], unchecked: [], ended: [] });
  });
});

const deleteRuns = (repo) => repo.runs.map((run) => Object.assign(run, { deleted: true }));

/** Each: what is wrong, and what happens next without fixing it. */
const STANDING = {
  "a red pull request gets a push that starts no run": [redPull, ({ repo }) => repo.pulls[0].push()],
  "a pull request fails in Actions and at another service": [
    (repo) => [redPull(repo), repo.pulls[0].head.status("ci/build", "failure")],
    () => {},
  ],
  "main's run is deleted, and ci.recent is edited": [
    redMain,
    (world) => [deleteRuns(world.repo), configure({ ci: { recent: "2d" } })(world)],
  ],
  "main is renamed": [(repo) => [redMain(repo), redService(repo)], ({ repo }) => repo.renameBranch("main", "trunk")],
  "main is renamed by hand": [
    redMain,
    ({ repo }) => [repo.renameBranch("main", "trunk"), repo.renamedBranches.clear(), repo.push()],
  ],
  "a failed release's branch gets its next pull request": [
    (repo) => [
      repo.pull({ branch: "develop" }).merge(),
      repo.world.clock.advance(MINUTE),
      repo.pulls[0].run("failure"),
    ],
    ({ repo }) => repo.pull({ branch: "develop" }).push(),
  ],
  "main is renamed and fails again": [
    redMain,
    ({ repo }) => [repo.renameBranch("main", "trunk"), repo.run("failure", { commit: repo.push() })],
  ],
  "a red schedule is deleted behind a red push and its fix": [
    (repo) => [repo.run("failure", { event: "schedule" }), redMain(repo)],
    ({ repo }) => [deleteRuns(repo), repo.run("success")],
  ],
  "a deleted run's failed job is skipped": [
    redMain,
    ({ repo }) => [deleteRuns(repo), repo.run("success", jobs({ lint: "success", "unit-tests": "skipped" }))],
  ],
  "a timed-out run is superseded": [
    (repo) => repo.pull().run("cancelled", { timedOut: true }),
    ({ repo }) => repo.pulls[0].push().run("in_progress"),
  ],
  "a green run's re-run timed out, and is superseded": [
    (repo) => repo.run("success", { timedOut: true }).rerun("cancelled"),
    ({ repo }) => repo.run("in_progress"),
  ],
  "more deploys queue behind a waiting one": [
    waiting,
    ({ repo }) => [repo.run("waiting"), repo.run("pending"), bury(repo, 60)],
  ],
  "the other service skips a commit": [redService, ({ repo }) => repo.push().checkRun("ci/build", "skipped")],
};

const identities = ({ ledger }) =>
  ledger.findings.map(({ id, ended, finding }) => ({ id, ended, marks: finding.marks }));

describe("a finding keeps its id and its mark, with the cache and without, when", () => {
  test.for(Object.entries(STANDING))("%s", async ([, [arrange, change]]) => {
    for (const lose of [() => {}, loseCache]) {
      const world = await watching();
      arrange(world.repo);
      const before = await world.beat();
      expect(before.findings).not.toEqual([]);
      change(world);
      for (let count = 0; count < 2; count++) {
        lose(world.box);
        const after = await world.beat();
        expect(identities(after)).toEqual(identities(before));
        expect(after.findings).toHaveLength(before.findings.length);
        expect(after.unchecked).toEqual([]);
      }
    }
  });
});

test("a failure follows one rename after another", async () => {
  const { repo, beat } = await watching();
  redMain(repo);
  const before = identities(await beat());
  for (const name of ["trunk", "develop", "main"]) {
    repo.renameBranch(repo.defaultBranch, name);
    const after = await beat();
    expect(after.findings).toMatchObject([{ subject: name }]);
    expect(identities(after)).toEqual(before);
  }
});

test("a failure follows a rename that comes after an incomplete beat", async () => {
  const { repo, github, beat } = await watching();
  redMain(repo);
  const before = identities(await beat());
  for (const [name, lacks] of [
    ["trunk", ["pulls"]],
    ["develop", []],
  ]) {
    Object.assign(github.access, { lacks });
    repo.renameBranch(repo.defaultBranch, name);
    expect(identities(await beat())).toEqual(before);
  }
});

test("a fix holds when its run is deleted and the cache is lost", async () => {
  const { box, repo, beat } = await watching();
  redMain(repo);
  await beat();
  const fix = repo.run("success");
  await beat();
  fix.deleted = true;
  loseCache(box);
  expect((await beat()).findings).toEqual([]);
});

describe("with damaged evidence", () => {
  async function damaged(arrange, change = (_repo) => {}) {
    const world = await watching();
    arrange(world.repo);
    const before = await world.beat();
    change(world.repo);
    replaceEvidence(world.box, { troubles: "?" });
    loseCache(world.box);
    return { ...world, before };
  }

  test.for([
    [
      "a streak whose first run is deleted",
      (repo) => [redMain(repo), redMain(repo)],
      (repo) => Object.assign(repo.runs[1], { deleted: true }),
    ],
    ["another service's failure at an earlier commit", redService, (repo) => repo.push()],
    ["a superseded timeout", (repo) => repo.run("cancelled", { timedOut: true }), (repo) => repo.run("in_progress")],
  ])("%s is rebuilt", async ([, arrange, change]) => {
    const { before, beat } = await damaged(arrange, change);
    expect(await beat()).toMatchObject({ marks: before.marks, ended: [], unchecked: [] });
  });

  test("a failure that GitHub has lost too is unchecked until a run passes", async () => {
    const { repo, beat } = await damaged(
      (each) => [each.run("success"), redMain(each)],
      (each) => Object.assign(each.runs[0], { deleted: true }),
    );
    for (let count = 0; count < 2; count++) {
      expect(await beat()).toMatchObject({ ended: [], ledger: { causes: [{ cause: { key: "no-evidence" } }] } });
    }
    repo.run("success");
    expect(endings(await beat())).toEqual(["resolved"]);
  });
});

test("the evidence of 0.1.0 keeps a deleted failure open, under its mark", async () => {
  const { box, repo, beat } = await watching();
  const { id, workflow, commit, createdAt: at } = redMain(repo);
  repo.head().status("ci/build", "failure");
  const before = await beat();
  const run = {
    ...{ id, attempt: 1, workflowId: workflow.id, name: "CI", path: workflow.path, event: "push", branch: "main" },
    ...{ sha: commit.sha, own: true, state: "failure", finished: true, verdict: "failed" },
    ...{ createdAt: at, startedAt: at, updatedAt: at },
  };
  replaceEvidence(box, {
    repoId: repo.id,
    history: { basis: '["main",[],86400000,["release-please--*"]]', runs: [run], floor: 0 },
    troubles: { [`ref:main:${workflow.id}`]: { type: "failed", mark: `failed:${id}:1`, since: at, run } },
    jobs: { [`${id}:1:failure`]: [{ name: "unit-tests", failed: true, step: "Run the suite", url: null }] },
    mended: [],
    external: { "ref:main:external": { names: ["ci/build"], url: null, since: at, seenAt: at } },
  });
  editLedger(box, (ledger) => {
    for (const { finding } of ledger.findings) finding.target = { branch: "main" };
    return ledger;
  });
  deleteRuns(repo);
  repo.run("success", { commit: repo.push(), ...jobs({ lint: "success", "unit-tests": "skipped" }) });
  loseCache(box);
  const after = await beat();
  expect(identities(after)).toEqual(identities(before));
  expect(after.lines).toEqual(before.lines);
});

describe("a wrong reply ends nothing", () => {
  test.for([
    ["a 404 for the branch", redBranch, () => {}, "refs/", answering({ message: "Not Found" }, 404)],
    [
      "a 404 for the jobs of a run that is there",
      redMain,
      (repo) => repo.run("success", jobs({ lint: "success", "unit-tests": "skipped" })),
      "/jobs",
      answering({ message: "Not Found" }, 404),
    ],
    [
      "an empty page of a green run's jobs",
      redMain,
      (repo) => repo.run("success", jobs({ lint: "success", "unit-tests": "skipped" })),
      "/jobs",
      answering({ total_count: 2, jobs: [] }),
    ],
  ])("%s", async ([, arrange, change, on, fault]) => {
    const { repo, github, beat } = await watching();
    arrange(repo);
    const { marks } = await beat();
    change(repo);
    github.fail(fault, { on });
    expect(await beat()).toMatchObject({ ended: [], unchecked: [{ check: "ci" }] });
    github.heal();
    expect(await beat()).toMatchObject({ marks, ended: [], unchecked: [] });
  });

  test("a 404 for a red run's jobs is not remembered", async () => {
    const { repo, github, beat } = await watching();
    redMain(repo);
    repo.pull().run("cancelled", jobs({ lint: "failure" }));
    github.fail(answering({ message: "Not Found" }, 404), { on: "/jobs" });
    expect((await beat()).unchecked).toMatchObject([{ check: "ci" }]);
    github.heal();
    repo.run("success", jobs({ lint: "success", "unit-tests": "skipped" }));
    expect(await beat()).toMatchObject({ findings: [{ subject: "main" }, { kind: "pull" }], ended: [] });
  });

  test("an empty page of a red run's jobs is no broken workflow file", async () => {
    const { repo, github, beat } = await watching();
    repo.run("failure", { took: 5 * MINUTE, ago: HOUR });
    github.fail(answering({ total_count: 0, jobs: [] }), { on: "/jobs" });
    const { marks } = await beat();
    github.heal();
    repo.run("success", { workflow: "Lint", commit: repo.push() });
    expect(await beat()).toMatchObject({ marks, ended: [] });
  });
});
