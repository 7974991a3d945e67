import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../support/index.ts";
import { bury, watching } from "./watch.ts";

const subjects = ({ findings }) => findings.map(({ subject }) => subject);
const onMain =
  (...steps) =>
  (repo) => {
    for (const [outcome, event] of steps.map((step) => step.split(" ")))
      repo.run(outcome, { event, timedOut: event === "schedule" });
  };
const PULL = "#1 Fix login";

/** Each: what happened, the subjects of the findings, and the `ci` and other settings. */
const FIRST_BEATS = {
  "no commits at all": [(repo) => Object.assign(repo, { empty: true }), []],
  "a conclusion that is new to us leaves red": [onMain("failure", "postponed"), ["main"]],
  "a conclusion that is new to us leaves green": [onMain("success", "postponed"), []],
  "a green schedule clears a red one": [onMain("failure schedule", "success schedule"), []],
  "a green manual run clears a red schedule": [onMain("failure schedule", "success workflow_dispatch"), []],
  "a green schedule clears a red push": [onMain("failure push", "success schedule"), []],
  "a red schedule outlasts a red push and its fix": [
    onMain("failure schedule", "failure push", "success push"),
    ["main"],
  ],
  "a red repository_dispatch counts": [onMain("failure repository_dispatch"), ["main"]],
  "a green push does not clear workflow_run": [onMain("failure workflow_run", "success push"), ["main"]],
  "a green workflow_run does not clear a push": [onMain("failure push", "success workflow_run"), ["main"]],
  "workflow_run clears its own kind": [onMain("failure workflow_run", "success workflow_run"), []],
  "a red issue_comment run does not count": [onMain("success push", "failure issue_comment"), []],
  "a green issue_comment run clears nothing": [onMain("failure push", "success issue_comment"), ["main"]],
  "two cancelled runs": [onMain("success", "cancelled", "cancelled"), []],
  "three cancelled runs that a fourth superseded": [onMain("cancelled", "cancelled", "cancelled", "in_progress"), []],
  "nightlies cancelled between green pushes": [
    onMain(
      "cancelled schedule",
      "success push",
      "cancelled schedule",
      "success push",
      "cancelled schedule",
      "success push",
    ),
    ["main"],
  ],
  "a run queued for an hour": [(repo) => repo.run("queued"), []],
  "a run that waits days for approval": [(repo) => repo.run("waiting", { ago: 2 * DAY }), ["main"]],
  "a run stuck in the queue, though later ones ran": [
    (repo) => [repo.run("queued", { ago: DAY }), repo.run("success")],
    [],
  ],
  "a red run in the middle of its re-run": [(repo) => repo.run("failure").rerun("in_progress"), ["main"]],
  "a red run whose re-run was cancelled": [(repo) => repo.run("failure").rerun("cancelled"), ["main"]],
  "two workflows of one name": [
    (repo) => [repo.run("failure"), repo.run("success", { workflow: repo.workflow("CI", { path: "other.yml" }) })],
    ["main"],
  ],
  "a workflow disabled by hand": [
    (repo) => [repo.run("failure"), repo.workflow("CI", { state: "disabled_manually" })],
    [],
  ],
  "a fork's green main does not clear ours": [
    (repo) => [repo.run("failure"), repo.pull({ fork: "visitor/app", branch: "main" }).run("success")],
    ["main"],
  ],
  "an open pull request from a deleted fork's main": [
    (repo) => repo.pull({ fork: null, branch: "main" }).run("failure"),
    [PULL],
  ],
  "a pull request's push and pull_request runs are one finding": [
    (repo) => [repo.pull({ branch: "fix" }).run("failure"), repo.run("failure", { branch: "fix" })],
    [PULL],
  ],
  "a pull request's green run does not clear its red push": [
    (repo) => [repo.pull().run("failure", { event: "push" }), repo.pulls[0].run("success")],
    [PULL],
  ],
  "a manual run clears a pull request": [
    (repo) => [repo.pull().run("failure"), repo.pulls[0].run("success", { event: "workflow_dispatch" })],
    [],
  ],
  "a failure with jobs outlasts pushes that do not run its workflow": [
    (repo) => [repo.run("failure"), repo.run("success", { workflow: "Lint", commit: repo.push() })],
    ["main"],
  ],
  "a pull request that was red at an earlier head": [
    (repo) => [repo.pull().run("failure"), repo.pulls[0].push()],
    [PULL],
  ],
  "a pull request from main is not blamed for main": [
    (repo) => [repo.pull({ branch: "main" }), repo.run("failure", { event: "schedule" })],
    ["main"],
  ],
  "a pull request's failure under 300 runs": [
    (repo) => [repo.pull().run("startup_failure", { ago: 9 * DAY }), bury(repo, 300, { ago: 2 * DAY })],
    [PULL],
  ],
  "a branch's failure under 300 runs": [
    (repo) => [repo.run("failure", { branch: "agent/x", ago: 5 * HOUR }), bury(repo, 300)],
    ["agent/x"],
  ],
  "a red schedule under 300 green pushes of its workflow": [
    (repo) => [repo.run("failure", { event: "schedule", ago: 9 * DAY }), many(repo, 300, "success")],
    ["main"],
  ],
  "a failure under 300 skipped runs": [
    (repo) => [repo.run("failure", { ago: 9 * DAY }), many(repo, 300, "skipped")],
    ["main"],
  ],
  "a workflow that only ever runs on pull requests": [(repo) => bury(repo, 1200, { ago: 2 * DAY }), []],
  "a branch that failed two days ago": [(repo) => repo.run("failure", { branch: "old", ago: 2 * DAY }), []],
  "a branch that a manual run mended": [
    (repo) => [repo.run("failure", { branch: "x" }), repo.run("success", { branch: "x", event: "workflow_dispatch" })],
    [],
  ],
  "a branch named like a URL": [(repo) => repo.run("failure", { branch: "a/#1%20{b}&é" }), ["a/#1%20{b}&é"]],
  "a deleted tag": [(repo) => [repo.run("failure", { tag: "v1" }), repo.tags.clear()], []],
  "recent: 0s": [(repo) => repo.run("failure", { branch: "x" }), [], { ci: { recent: "0s" } }],
  "ci.branches, however old the failure": [
    (repo) =>
      ["release/1/x", "releases", "gone"].map((branch) => repo.run("failure", { branch, ago: 20 * DAY })) &&
      repo.deleteBranch("gone"),
    ["release/1/x"],
    { ci: { branches: ["release/*", "gone"] } },
  ],
  "ci.branches past the first hundred": [
    (repo) => [
      Array.from({ length: 120 }, (_, index) => repo.push(`v${index}`)),
      repo.run("failure", { branch: "vz", ago: 9 * DAY }),
    ],
    ["vz"],
    { ci: { branches: ["v*"] } },
  ],
  "ignoreWorkflows by name and by file": [
    (repo) => ["Docs site", "Flaky (nightly)", "E2E"].map((workflow) => repo.run("failure", { workflow })),
    [],
    { ci: { ignoreWorkflows: ["docs*", "Flaky (nightly)", "e2e.yml"] } },
  ],
  "a run whose own name looks like an ignored workflow's": [
    (repo) => repo.run("failure", { name: "docs: mend a typo" }),
    ["main"],
    { ci: { ignoreWorkflows: ["docs*"] } },
  ],
  "the branch of a pull request that does not count": [
    (repo) => [repo.pull({ draft: true, branch: "x" }).run("failure"), repo.run("failure", { branch: "x" })],
    [],
    { pulls: { drafts: false } },
  ],
  "another app's check run": [(repo) => repo.pull().head.checkRun("Deploy", "failure"), [PULL]],
  "another service behind Dependabot's red job": [
    (repo) => [repo.run("failure", { event: "dynamic" }), repo.head().status("ci/build", "error")],
    ["main"],
  ],
  "another service beside a red workflow": [
    (repo) => [repo.run("failure"), repo.head().status("ci/build", "failure")],
    ["main", "main"],
  ],
  "a job that is allowed to fail": [
    (repo) => repo.run("success", { jobs: [{ name: "canary", outcome: "failure" }] }),
    [],
  ],
  "external: false": [(repo) => repo.head().status("ci/build", "failure"), [], { ci: { external: false } }],
};

function many(repo, count, outcome) {
  for (let index = 0; index < count; index++) repo.run(outcome, { ago: 2 * DAY });
}

const TOKENS = {
  "a classic token": () => {},
  "a fine-grained token": (access) => Object.assign(access, { fineGrainedFor: "acme" }),
  "no GraphQL": (access) => Object.defineProperty(access.graphql, "remaining", { get: () => 0, set() {} }),
};

/** A head is red from a run that is no finding there, so a token that cannot read checks cannot vouch for it. */
const RED_WITHOUT_FINDING = [
  "a conclusion that is new to us leaves green",
  "a green manual run clears a red schedule",
  "a green schedule clears a red push",
  "a red issue_comment run does not count",
  "two cancelled runs",
  "a workflow disabled by hand",
  "a manual run clears a pull request",
  "a pull request from main is not blamed for main",
  "ignoreWorkflows by name and by file",
  "a job that is allowed to fail",
];

/** They read many pages, and in the same way with any token. */
const isLong = (name) => /under 300|only ever|first hundred/.test(name);

describe.for(Object.entries(TOKENS))("with %s", ([token, limit]) => {
  const cases = Object.entries(FIRST_BEATS).filter(([name]) => token !== "a fine-grained token" || !isLong(name));
  test.for(cases)("%s", async ([name, [arrange, expected, config]]) => {
    const { repo, github, beat } = await watching(config);
    limit(github.access);
    arrange(repo);
    const first = await beat();
    expect(subjects(first)).toEqual(expected);
    const causes = github.access.fineGrainedFor && RED_WITHOUT_FINDING.includes(name) ? ["hidden-checks"] : [];
    expect(first.unchecked.filter(({ check }) => check === "ci").map(({ key }) => key)).toEqual(causes);
    expect((await beat()).findings).toEqual(first.findings);
  });

  test.for(RED_WITHOUT_FINDING)("another app's red check is never all clear beside: %s", async (name) => {
    const [arrange, , config] = FIRST_BEATS[name];
    const { repo, github, beat } = await watching(config);
    limit(github.access);
    arrange(repo);
    (repo.pulls[0]?.head ?? repo.head()).checkRun("Deploy", "failure");
    const { findings, unchecked } = await beat();
    expect([...findings, ...unchecked].map(({ check }) => check)).toContain("ci");
  });
});

describe("a finding", () => {
  test("links to the failing job, and dates from the end of the streak's first run", async () => {
    const { repo, beat } = await watching();
    repo.run("success", { ago: 5 * HOUR });
    const first = repo.run("failure", { ago: 3 * HOUR });
    const jobs = ["linux", "macos"].map((name) => ({ name, outcome: "failure", step: "Build" }));
    const last = repo.run("failure", { jobs });
    expect((await beat()).findings).toMatchObject([
      {
        kind: "watched",
        detail: "CI › linux › Build · 2 jobs failed",
        url: `${last.url}/job/${last.jobId(0)}`,
        since: Math.floor(first.updatedAt / 1000) * 1000,
      },
    ]);
  });

  test("has the kind of its place", async () => {
    const { repo, beat } = await watching();
    repo.pull().run("failure");
    repo.run("failure", { tag: "v1" });
    repo.run("failure", { branch: "x" });
    expect((await beat()).findings.map(({ kind }) => kind)).toEqual(["pull", "release", "branch"]);
  });

  test("never links to a status's address that is no web page", async () => {
    const { repo, beat } = await watching();
    repo.head().status("ci/build", "failure", "javascript:alert(1)");
    expect((await beat()).findings[0].url).toBe("https://github.com/acme/app/commits/main");
  });
});

describe("what cannot be told is unchecked", () => {
  test("a verdict under a thousand runs while the search index is stale", async () => {
    const { repo, beat } = await watching();
    repo.freezeSearchIndex();
    repo.run("failure", { ago: 9 * DAY });
    bury(repo, 1100, { ago: 2 * DAY });
    expect((await beat()).unchecked).toMatchObject([{ check: "ci", key: "buried" }]);
  });

  test("more runs within ci.recent than are read, until beats have caught up", async () => {
    const { repo, clock, beat } = await watching();
    repo.run("failure", { workflow: "Nightly", event: "schedule", ago: HOUR });
    bury(repo, 5050);
    expect(await beat()).toMatchObject({ findings: [{ subject: "main" }], unchecked: [{ key: "too-many-runs" }] });
    clock.advance(DAY);
    expect(await beat()).toMatchObject({ findings: [{ subject: "main" }], unchecked: [] });
  });

  test("other services' checks, where neither the token nor GraphQL gives them", async () => {
    const { repo, github, beat } = await watching();
    Object.assign(github.access, { fineGrainedFor: "acme", lacks: ["rollups"] });
    repo.run("failure");
    repo.pull().thread();
    const { findings, unchecked } = await beat();
    expect(findings.map(({ check }) => check)).toEqual(["ci", "reviews"]);
    expect(unchecked).toMatchObject([{ check: "ci", key: "hidden-checks", isSilent: true }]);
  });
});
