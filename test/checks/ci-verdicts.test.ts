import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../support/index.ts";
import { answering, endings, jobs, loseCache } from "./ci-scene.ts";
import { bury, watching } from "./watch.ts";

const FAILED = "CI › unit-tests › Run the suite";
const PULL = "#1 Fix login";
const PAGES = "pages/pages-build-deployment";
const COPILOT = "agents/copilot-pull-request-reviewer";

const pushes =
  (...runs) =>
  (repo) => {
    for (const [outcome, outcomes] of runs) repo.run(outcome, { ...jobs(outcomes), commit: repo.push() });
  };
const scheduled = (repo, ...days) => days.map((ago) => repo.run("success", { event: "schedule", ago: ago * DAY }));
const later = (repo) => repo.world.clock.advance(MINUTE);
const afterMerge = (repo, outcome, options = {}) => {
  const pull = repo.pull(options).merge();
  later(repo);
  return pull.run(outcome, { workflow: "Release" });
};

/** Each: what happened, and the one finding's kind and line. */
const FOUND = {
  "a green run skips the job that failed": [
    pushes(["failure", { backend: "failure", docs: "success" }], ["success", { backend: "skipped", docs: "success" }]),
    "watched main · CI › backend › Run the job",
  ],
  "many green runs skip the job that failed": [
    pushes(
      ["failure", { backend: "failure" }],
      ...Array(20).fill(["success", { backend: "skipped", docs: "success" }]),
    ),
    "watched main · CI › backend › Run the job",
  ],
  "one of two failed jobs is fixed": [
    pushes(
      ["failure", { backend: "failure", docs: "success" }],
      ["failure", { backend: "skipped", docs: "failure" }],
      ["success", { backend: "skipped", docs: "success" }],
    ),
    "watched main · CI › backend › Run the job",
  ],
  "one of two jobs that failed together is fixed": [
    pushes(["failure", { api: "failure", web: "failure" }], ["success", { api: "success", web: "skipped" }]),
    "watched main · CI › web › Run the job",
  ],
  "a failed job is skipped through a dozen other failures and their fix": [
    pushes(
      ["failure", { backend: "failure", docs: "success" }],
      ...Array(12).fill(["failure", { backend: "skipped", docs: "failure" }]),
      ["success", { backend: "skipped", docs: "success" }],
    ),
    "watched main · CI › backend › Run the job",
  ],
  "a green run skips the matrix that failed": [
    pushes(["failure", { "test (linux)": "failure" }], ["success", { test: "skipped", docs: "success" }]),
    "watched main · CI › test (linux) › Run the job",
  ],
  "a green run skips the called workflow that failed": [
    pushes(["failure", { "api / test": "failure" }], ["success", { api: "skipped", docs: "success" }]),
    "watched main · CI › api / test › Run the job",
  ],
  "a pull request's newest run is cancelled, with a failed job": [
    (repo) => repo.pull().run("cancelled", jobs({ lint: "failure", test: "cancelled" })),
    `pull ${PULL} · CI › lint › Run the job`,
  ],
  "a pull request's job passes its time limit": [
    (repo) => repo.pull().run("cancelled", { timedOut: true }),
    `pull ${PULL} · ${FAILED} · timed out`,
  ],
  "a job that shows no running time passed its time limit": [
    (repo) => repo.run("cancelled", { jobs: [{ name: "test", outcome: "cancelled", timedOut: true, seconds: 0 }] }),
    "watched main · CI › test › Run the job · timed out",
  ],
  "main's newest run has gone on for two days, with a failed job": [
    (repo) => repo.run("in_progress", { ago: 2 * DAY, ...jobs({ lint: "failure", test: "in_progress" }) }),
    "watched main · CI › lint › Run the job",
  ],
  "a green pull request's merge queue run fails": [
    (repo) => [repo.pull().run("success"), repo.queueRun(repo.pulls[0], "failure")],
    `pull ${PULL} · ${FAILED} · in the merge queue`,
  ],
  "a merge queue run fails, and the commit's date is later": [
    (repo) => [repo.pull().run("success", { ago: 2 * HOUR }), repo.queueRun(repo.pulls[0], "failure", { ago: HOUR })],
    `pull ${PULL} · ${FAILED} · in the merge queue`,
  ],
  "a merge queue run failed under 400 runs": [
    (repo) => [
      repo.pull().run("success"),
      repo.queueRun(repo.pulls[0], "failure"),
      later(repo),
      bury(repo, 400),
      repo.world.clock.advance(2 * DAY),
    ],
    `pull ${PULL} · ${FAILED} · in the merge queue`,
  ],
  "the Pages build fails on main": [
    (repo) => repo.dynamicRun(PAGES, "failure", { job: "build" }),
    "watched main · pages-build-deployment › build › Run the suite",
  ],
  "a release fails after the merge": [
    (repo) => afterMerge(repo, "failure"),
    `release ${PULL} · Release › unit-tests › Run the suite · after the merge`,
  ],
  "a release starts in the second of the merge": [
    (repo) => repo.pull().merge().run("failure"),
    `release ${PULL} · ${FAILED} · after the merge`,
  ],
  "a release times out": [
    (repo) => repo.pull().merge().run("cancelled", { timedOut: true }),
    `release ${PULL} · ${FAILED} · timed out · after the merge`,
  ],
  "a release fails, and its fork is deleted": [
    (repo) => afterMerge(repo, "failure", { fork: null }),
    `release ${PULL} · Release › unit-tests › Run the suite · after the merge`,
  ],
  "a release fails, and its branch has its next pull request": [
    (repo) => [
      afterMerge(repo, "failure", { branch: "develop" }),
      later(repo),
      repo.pull({ branch: "develop" }).push().run("success"),
    ],
    `release ${PULL} · Release › unit-tests › Run the suite · after the merge`,
  ],
  "a daily schedule last ran 16 days ago": [
    (repo) => scheduled(repo, 16),
    "watched main · CI · its schedule has stopped running",
  ],
  "a weekly schedule last ran 23 days ago": [
    (repo) => [scheduled(repo, 30, 23), repo.workflow("CI", { cron: "0 4 * * 1" })],
    "watched main · CI · its schedule has stopped running",
  ],
  "another app's check requires action": [
    (repo) => repo.pull().head.checkRun("DCO", "action_required"),
    `pull ${PULL} · DCO`,
  ],
  "a deploy waits, with later ones cancelled and pending behind it": [
    (repo) =>
      ["waiting", ...Array(5).fill("cancelled"), "pending"].map((outcome, index) =>
        repo.run(outcome, index > 0 ? { jobs: [] } : {}),
      ),
    "blocker main · CI · awaits approval to deploy to production",
  ],
  "a release's deploy waits under 400 runs": [
    (repo) => [repo.run("waiting", { tag: "v1", ago: 9 * DAY }), bury(repo, 400, { ago: 2 * DAY })],
    "blocker v1 · CI · awaits approval to deploy to production",
  ],
  "a deploy waits, and a later green run skipped it": [
    pushes(["waiting", { deploy: "waiting" }], ["success", { build: "success", deploy: "skipped" }]),
    "blocker main · CI · awaits approval to deploy to production",
  ],
  "a deploy waits behind three that wait for timers": [
    (repo) => [
      ["A", "B", "C"].map((workflow) => repo.run("waiting", { workflow, waitsFor: "timer" })),
      repo.run("waiting"),
    ],
    "blocker main · CI · awaits approval to deploy to production",
  ],
  "a pull request's run awaits approval, and a later one was skipped": [
    (repo) => [repo.pull().run("action_required"), repo.pulls[0].run("skipped")],
    `obstacle ${PULL} · CI · awaits approval`,
  ],
  "a branch's deploy waits": [
    (repo) => repo.run("waiting", { branch: "x" }),
    "obstacle x · CI · awaits approval to deploy to production",
  ],
  "a deploy that names no reviewer has waited long past its timer": [
    (repo) => repo.run("waiting", { waitsFor: "timer", ago: 3 * HOUR }),
    "blocker main · CI · awaits approval to deploy to production",
  ],
  "a pull request's runs await approval": [
    (repo) => [repo.pull().run("action_required"), repo.pulls[0].run("action_required", { workflow: "Lint" })],
    `obstacle ${PULL} · CI, Lint · awaits approval`,
  ],
  "a pull request failed at an earlier head, under 400 runs": [
    (repo) => [repo.pull().run("failure"), repo.pulls[0].push(), bury(repo, 400), repo.world.clock.advance(2 * DAY)],
    `pull ${PULL} · ${FAILED}`,
  ],
  "main failed before it was renamed": [
    (repo) => [repo.run("failure"), repo.renameBranch("main", "trunk")],
    `watched trunk · ${FAILED}`,
  ],
  "main timed out before it was renamed": [
    (repo) => [repo.run("cancelled", { timedOut: true }), repo.renameBranch("main", "trunk")],
    `watched trunk · ${FAILED} · timed out`,
  ],
  "a run took minutes and GitHub shows no jobs of it": [
    (repo) => [
      repo.run("failure", { jobs: [], took: 5 * MINUTE }),
      repo.run("success", { workflow: "Lint", commit: repo.push() }),
    ],
    "watched main · CI",
  ],
};

const QUIET = {
  "the job that failed was removed": pushes(
    ["failure", { backend: "failure" }],
    ["success", { docs: "success", deploy: "skipped" }],
  ),
  "the job that failed passed once, and was skipped since": pushes(
    ["failure", { backend: "failure" }],
    ["success", { backend: "success" }],
    ...Array(120).fill(["success", { backend: "skipped", docs: "success" }]),
  ),
  "two jobs that failed together passed in a run each": pushes(
    ["failure", { api: "failure", web: "failure" }],
    ["success", { api: "success", web: "skipped" }],
    ["success", { api: "skipped", web: "success" }],
  ),
  "the job that failed passed in a run that another job made red": pushes(
    ["failure", { api: "failure", web: "success" }],
    ["failure", { api: "success", web: "failure" }],
    ["success", { api: "skipped", web: "success" }],
  ),
  "the green run has no jobs left": pushes(["failure", { api: "failure" }], ["success", {}]),
  "a pull request's green run skips the job that failed": (repo) => {
    repo.pull().run("failure", jobs({ backend: "failure" }));
    repo.pulls[0].push().run("success", jobs({ backend: "skipped", docs: "success" }));
  },
  "a superseded run's gate job failed": (repo) => {
    repo.pull().run("cancelled", jobs({ test: "cancelled", gate: "failure" }));
    repo.pulls[0].run("in_progress");
  },
  "a cancelled run's gate job failed at an earlier head": (repo) => {
    repo.pull().run("cancelled", jobs({ test: "cancelled", gate: "failure" }));
    repo.pulls[0].push();
  },
  "a run was cancelled by hand": (repo) => repo.pull().run("cancelled"),
  "a run with a failed job has gone on for an hour": (repo) =>
    repo.run("in_progress", jobs({ lint: "failure", test: "in_progress" })),
  "a run without a failed job has gone on for two days": (repo) => repo.run("in_progress", { ago: 2 * DAY }),
  "a weekly build cancels itself": (repo) =>
    [15, 8, 1].map((days) => repo.run("cancelled", { event: "schedule", ago: days * DAY })),
  "a green queue run follows a red one": (repo) => [
    repo.queueRun(repo.pull(), "failure"),
    repo.push(),
    repo.queueRun(repo.pulls[0], "success"),
  ],
  "a push follows a red queue run": (repo) => [
    repo.queueRun(repo.pull(), "failure"),
    repo.pulls[0].push().run("success"),
  ],
  "a pull request is closed after a red queue run": (repo) => repo.queueRun(repo.pull().close(), "failure"),
  "the Pages build fails on a branch that is not watched": (repo) =>
    repo.dynamicRun(PAGES, "failure", { branch: "gh-pages" }),
  "Copilot's review fails at the head": (repo) => repo.dynamicRun(COPILOT, "failure", { branch: repo.pull().branch }),
  "Copilot's review fails, and two green pushes follow": (repo) => {
    const pull = repo.pull();
    repo.dynamicRun(COPILOT, "failure", { branch: pull.branch });
    pull.push().run("success");
    pull.push().run("success");
  },
  "a review's run failed at an earlier head": (repo) => [
    repo.pull().run("failure", { event: "pull_request_review" }),
    repo.pulls[0].push(),
  ],
  "an earlier pull request of the same branch failed": (repo) => {
    repo
      .pull({ branch: "deps", ago: 9 * DAY })
      .close()
      .run("failure", { ago: 9 * DAY });
    repo.pull({ branch: "deps" }).push();
  },
  "another fork's branch of the same name failed": (repo) => {
    repo.pull({ fork: "one/app", branch: "patch-1" });
    repo.pull({ fork: "other/app", branch: "patch-1" }).close().run("failure");
  },
  "a pull request was merged while red": (repo) => [repo.pull().run("failure"), later(repo), repo.pulls[0].merge()],
  "a release failed two days ago": (repo) => [afterMerge(repo, "failure"), repo.world.clock.advance(2 * DAY)],
  "a schedule was taken out of its file": (repo) => [scheduled(repo, 16), repo.workflow("CI", { cron: null })],
  "a red schedule was taken out of its file, and a push passed": (repo) => {
    repo.run("failure", { event: "schedule", ago: HOUR });
    repo.run("success", { workflow: repo.workflow("CI", { cron: null }) });
  },
  "a weekly schedule last ran 12 days ago": (repo) => [scheduled(repo, 12), repo.workflow("CI", { cron: "0 4 * * 1" })],
  "an hourly schedule last ran a day ago": (repo) => [scheduled(repo, 1), repo.workflow("CI", { cron: "0 * * * *" })],
  "a stopped schedule's workflow is disabled": (repo) => [
    scheduled(repo, 16),
    repo.workflow("CI", { state: "disabled_manually" }),
  ],
  "a stopped schedule's workflow is deleted": (repo) => [
    scheduled(repo, 16),
    repo.workflow("CI", { state: "deleted" }),
  ],
  "a deploy waits, a later one has passed, and the newest skipped it": pushes(
    ["waiting", { deploy: "waiting" }],
    ["success", { deploy: "success" }],
    ["success", { build: "success", deploy: "skipped" }],
  ),
  "a deploy waits for a timer": (repo) => repo.run("waiting", { waitsFor: "timer" }),
  "a deploy waits, and a later one has passed": (repo) => [repo.run("waiting"), repo.run("success")],
  "runs awaited approval at an earlier head": (repo) => [
    repo.pull().run("action_required"),
    repo.pulls[0].push().run("success"),
  ],
  "a closed pull request's runs await approval": (repo) => repo.pull().close().run("action_required"),
  "a deleted branch failed on the commit that main has now": (repo) => {
    repo.run("failure", { branch: "x", commit: repo.head() });
  },
};

/** The first beat, a quiet one that costs nothing, and one without the cache all say the same. */
async function expectLines(arrange, lines) {
  const { box, repo, github, beat } = await watching();
  arrange(repo);
  const first = await beat();
  expect(first.findings.map(({ kind, subject, detail }) => `${kind} ${subject} · ${detail}`)).toEqual(lines);
  const same = { findings: first.findings, unchecked: [], ended: [] };
  expect(first).toMatchObject(same);
  expect(await beat()).toMatchObject(same);
  expect(
    github.requests.filter(({ method, status }) => method === "GET" && status !== 304).map(({ url }) => url),
  ).toEqual([]);
  loseCache(box);
  expect(await beat()).toMatchObject(same);
}

describe("one finding", () => {
  test.for(Object.entries(FOUND))("%s", ([, [arrange, line]]) => expectLines(arrange, [line]));
});

describe("no finding", () => {
  test.for(Object.entries(QUIET))("%s", ([, arrange]) => expectLines(arrange, []));
});

test("pulls.authors: [Copilot] covers Copilot's red pull request", async () => {
  const { repo, beat } = await watching({ pulls: { authors: ["Copilot"] } });
  repo.pull({ author: "copilot-swe-agent[bot]" }).run("failure");
  repo.pull().run("failure");
  expect((await beat()).lines).toEqual([`${PULL} · ${FAILED}`]);
});

test("a job's fix is remembered until the other failed job has one too", async () => {
  const { box, repo, beat } = await watching();
  pushes(["failure", { api: "failure", web: "failure" }], ["success", { api: "success", web: "skipped" }])(repo);
  await beat();
  repo.runs[0].deleted = true;
  loseCache(box);
  pushes(["success", { api: "skipped", web: "success" }])(repo);
  expect(endings(await beat())).toEqual(["resolved"]);
});

test("a failed job is remembered under a long streak of other failures", async () => {
  const { repo, beat } = await watching();
  const others = Array(12).fill(["failure", { api: "skipped", web: "failure" }]);
  pushes(["failure", { api: "failure", web: "success" }], ...others)(repo);
  await beat();
  bury(repo, 60);
  pushes(["success", { api: "skipped", web: "success" }])(repo);
  expect(await beat()).toMatchObject({ lines: ["main · CI › api › Run the job"], ended: [] });
});

test("a green run that skipped the failed job is no fix while it is re-run", async () => {
  const { repo, beat } = await watching();
  pushes(["failure", { api: "failure" }], ["success", { changes: "success", api: "skipped" }])(repo);
  const { marks } = await beat();
  const green = repo.runs[0].rerun("in_progress");
  const { jobs: first } = green.options;
  green.jobsOf = (attempt) => (attempt === 1 ? first : [{ name: "changes", outcome: "in_progress" }]);
  expect(await beat()).toMatchObject({ marks, ended: [] });
});

test("a schedule missed no turns while its workflow was disabled", async () => {
  const { repo, clock, beat } = await watching();
  scheduled(repo, 16);
  repo.workflow("CI", { state: "disabled_manually" });
  await beat();
  repo.workflow("CI", { state: "active" });
  expect((await beat()).findings).toEqual([]);
  clock.advance(4 * DAY);
  expect((await beat()).findings).toHaveLength(1);
});

test("a stopped schedule is found where its runs name their file with a ref", async () => {
  const { repo, beat } = await watching();
  const workflow = repo.workflow("CI", { cron: "17 3 * * *" });
  const withRef = { ...workflow, path: `${workflow.path}@main` };
  repo.run("success", { event: "schedule", ago: 16 * DAY, workflow: withRef });
  expect((await beat()).lines).toEqual(["main · CI · its schedule has stopped running"]);
});

test.for([
  ["runs", (repo) => repo.run("failure"), "/actions/runs", "workflow_runs"],
  ["checks", (repo) => repo.head().checkRun("Deploy", "failure"), "/check-runs", "check_runs"],
  ["statuses", (repo) => repo.head().status("ci/build", "failure"), "/status", "statuses"],
])("a list of %s that is shorter than its total is unchecked", async ([, arrange, on, field]) => {
  const { repo, github, beat } = await watching();
  arrange(repo);
  github.fail(answering({ total_count: 1, [field]: [] }), { on });
  expect((await beat()).unchecked).toMatchObject([{ check: "ci", key: "partial" }]);
  github.heal();
  expect((await beat()).findings).toHaveLength(1);
});

test("a target names the run, its job and the newest push", async () => {
  const { repo, clock, beat } = await watching();
  const pull = repo.pull();
  clock.advance(HOUR);
  const runs = [pull.run("failure"), repo.run("failure", { branch: "x" })];
  const targets = runs.map(({ id, branch, commit: { sha }, createdAt }, index) => ({
    branch,
    sha,
    pushedAt: createdAt - (createdAt % 1000),
    run: { id, sha, job: runs[index].jobId(1), step: "Run the suite" },
  }));
  expect((await beat()).findings.map(({ target }) => target)).toMatchObject(targets);
});

describe("another service's second failure", () => {
  const SERVICES = {
    status: (commit, outcome) => commit.status("ci/build", outcome),
    check: (commit, outcome) => commit.checkRun("ci/build", outcome),
  };
  describe.for(Object.entries(SERVICES))("as a %s", ([, report]) => {
    test.for([
      ["is news after a pass on a commit in between", "push", "success", true],
      ["is news after a pass on the same commit", "head", "success", true],
      ["is no news without one", "push", "failure", false],
    ])("%s", async ([, next, between, isNews]) => {
      const { repo, beat } = await watching();
      report(repo.head(), "failure");
      const before = await beat();
      for (const outcome of [between, "failure"]) {
        later(repo);
        report(repo[next](), outcome);
      }
      const { marks } = await beat();
      expect(marks[0] !== before.marks[0]).toBe(isNews);
      expect(await beat()).toMatchObject({ marks });
    });
  });
});

describe("a fine-grained token", () => {
  async function withToken(config = {}) {
    const world = await watching(config);
    world.github.access.fineGrainedFor = "acme";
    return world;
  }

  test("names the pull request that it cannot judge, silently, until ci.recent has passed", async () => {
    const { repo, clock, beat } = await withToken();
    repo.pull().run("cancelled", { timedOut: true });
    const reason =
      "This token cannot see whether a cancelled job timed out or whether another app's check failed on #1";
    expect(await beat()).toMatchObject({ findings: [], unchecked: [{ reason, isSilent: true }] });
    clock.advance(DAY);
    expect(await beat()).toMatchObject({ findings: [], unchecked: [] });
  });

  test("knows that a job of a few seconds did not time out", async () => {
    const { repo, beat } = await withToken({ ci: { external: false } });
    repo.run("cancelled", { jobs: [{ name: "build", outcome: "cancelled", seconds: 20 }] });
    expect(await beat()).toMatchObject({ findings: [], unchecked: [] });
  });

  test("takes three cancelled runs in a row for timeouts", async () => {
    const { repo, beat } = await withToken();
    for (let count = 0; count < 3; count++) repo.run("cancelled");
    expect(await beat()).toMatchObject({
      lines: ["main · CI · keeps being cancelled, as on a job timeout"],
      unchecked: [],
    });
  });

  test("lets other findings end beside what it cannot see", async () => {
    const { repo, beat } = await withToken();
    repo.pull().run("cancelled");
    repo.run("failure");
    await beat();
    repo.run("success");
    expect(await beat()).toMatchObject({
      ended: [{ subject: "main", dropped: undefined }],
      unchecked: [{ isSilent: true }],
    });
  });

  test("is swapped for one that can name the red check, which is no news", async () => {
    const { repo, github, box, beat } = await withToken();
    repo.head().checkRun("Deploy", "failure");
    const { marks } = await beat();
    box.env.GH_TOKEN = github.addToken("ghp_another").token;
    expect(await beat()).toMatchObject({ lines: ["main · Deploy"], marks });
  });
});
