import { describe, expect, test } from "vitest";
import { bury, watching } from "./checks/watch.ts";
import { DAY, faults, HOUR } from "./support/index.ts";

const runs =
  (...outcomes) =>
  (repo) => {
    for (const outcome of outcomes) repo.run(outcome);
  };
const nightly = (days) => ({ workflow: "Nightly", event: "schedule", ago: days * DAY });
const FAILED = "CI › unit-tests › Run the suite";

const CLEAR = {
  "everything green": (repo) => {
    repo.run("success");
    repo.pull().run("success");
    repo.issue({ labels: ["bug"] });
  },
  "red, then green": runs("failure", "success"),
  "green, then cancelled": runs("success", "cancelled"),
  "release-please branch red": (repo) => {
    const branch = "release-please--branches--main";
    repo.run("failure", { branch });
    repo.pull({ branch }).run("failure");
  },
  "Dependabot update job red": (repo) => repo.run("failure", { workflow: "Dependabot Updates", event: "dynamic" }),
  "deleted workflow last failed": (repo) =>
    repo.run("failure", { workflow: repo.workflow("Old", { state: "deleted" }) }),
  "closed fork PR from the fork's main": (repo) => {
    repo.run("success");
    repo.pull({ fork: "visitor/app", branch: "main" }).close().run("failure");
  },
  "PR red, then green on the same commit": (repo) => {
    const pull = repo.pull();
    pull.run("failure");
    pull.run("success");
  },
  "old run re-run red after a newer green": (repo) => {
    const old = repo.run("success", { ago: 2 * HOUR });
    repo.run("success", { ago: HOUR, commit: repo.push() });
    old.rerun("failure");
  },
  "red branch since deleted": (repo) => {
    repo.run("failure", { branch: "agent/try" });
    repo.deleteBranch("agent/try");
  },
  "every thread resolved": (repo) => repo.pull().thread({ resolved: true }),
  "unsubmitted draft comment": (repo) => repo.pull().thread({ author: "owner", pending: true }),
  "changes requested, review asked again": (repo) => {
    const pull = repo.pull();
    pull.review("CHANGES_REQUESTED");
    pull.requestReview();
  },
};

const ONE_FINDING = {
  ci: {
    "default branch red": [runs("success", "failure"), `main · ${FAILED}`],
    "red, then cancelled": [runs("failure", "cancelled"), `main · ${FAILED}`],
    "red, then skipped": [runs("failure", "skipped"), `main · ${FAILED}`],
    "red, next run still going": [runs("failure", "in_progress"), `main · ${FAILED}`],
    "red workflow beside a newer green one": [
      (repo) => [repo.run("failure"), repo.run("success", { workflow: "Lint" })],
      `main · ${FAILED}`,
    ],
    "nightly buried under 150 PR runs": [
      (repo) => [repo.run("failure", nightly(2)), bury(repo, 150)],
      "main · Nightly › unit-tests › Run the suite",
    ],
    "red nightly, green push of the same workflow": [
      (repo) => [repo.run("failure", { event: "schedule" }), repo.run("success", { commit: repo.push() })],
      `main · ${FAILED}`,
    ],
    "filtered listing is stale": [
      (repo) => [
        repo.run("success", { ago: 9 * DAY }),
        repo.freezeSearchIndex(),
        repo.run("failure", { ago: 3 * DAY }),
        bury(repo, 350, { ago: 2 * DAY }),
      ],
      `main · ${FAILED}`,
    ],
    "timed out": [runs("timed_out"), `main · ${FAILED} · timed out`],
    "invalid workflow file": [(repo) => repo.run("startup_failure", { name: null }), "main · CI · could not start"],
    "nightly cancelled four nights running": [
      (repo) => [
        repo.run("success", nightly(5)),
        [4, 3, 2, 1].map((days) => repo.run("cancelled", { ...nightly(days), timedOut: days > 1 })),
      ],
      "main · Nightly · keeps being cancelled, as on a job timeout",
    ],
    "schedule switched off for inactivity": [
      (repo) => [repo.run("success", nightly(10)), repo.workflow("Nightly", { state: "disabled_inactivity" })],
      "main · Nightly · GitHub switched its schedule off for inactivity",
    ],
    "ruleset workflow red": [
      (repo) => repo.pull().run("failure", { workflow: repo.workflow("Policy", { ruleset: true }) }),
      "#1 Fix login · Policy › unit-tests › Run the suite",
    ],
    "open PR red": [(repo) => repo.pull().run("failure"), `#1 Fix login · ${FAILED}`],
    "release job red on a tag": [
      (repo) => repo.run("failure", { event: "release", tag: "v1.2.0" }),
      `v1.2.0 · ${FAILED}`,
    ],
    "agent's branch red, no PR yet": [
      (repo) => repo.run("failure", { branch: "agent/login" }),
      `agent/login · ${FAILED}`,
    ],
    "run queued for hours": [
      (repo) => repo.run("queued", { ago: 3 * HOUR }),
      "main · CI · still queued, is a runner down?",
    ],
    "other CI service red": [
      (repo) => [repo.run("success"), repo.head().status("ci/build", "failure")],
      "main · ci/build",
    ],
    "underscore in a red branch name": [
      (repo) => repo.run("failure", { branch: "fix_login" }),
      `fix_login · ${FAILED}`,
    ],
  },
  reviews: {
    "one unresolved thread": [(repo) => repo.pull().thread(), "#1 Fix login · 1 thread from reviewer · PR by agent"],
    "thread from the PR author's own account": [
      (repo) => repo.pull({ author: "owner" }).thread({ author: "owner" }),
      "#1 Fix login · 1 thread from owner · PR by owner",
    ],
    "changes requested, no inline comment": [
      (repo) => repo.pull().review("CHANGES_REQUESTED"),
      "#1 Fix login · changes requested by reviewer · PR by agent",
    ],
    "deleted author and reviewer": [
      (repo) => repo.pull({ author: null }).thread({ author: null }),
      "#1 Fix login · 1 thread from a deleted account · PR by a deleted account",
    ],
  },
  blockers: {
    "issue labelled blocked": [
      (repo) => repo.issue({ labels: ["blocked"] }),
      "#1 Needs the staging key · labelled blocked",
    ],
  },
};

const EVERY_CHECK = ["ci", "reviews", "blockers"];

const INCOMPLETE = {
  "token expired": [(_, github) => Object.assign(github.access, { expiresAt: 1 }), "token-refused", EVERY_CHECK],
  "repository does not exist": [(repo) => Object.assign(repo, { deleted: true }), "not-found", EVERY_CHECK],
  "organization needs SSO": [(repo) => Object.assign(repo, { sso: true }), "single-sign-on", EVERY_CHECK],
  "REST quota spent": [(_, { access }) => Object.assign(access.rest, { remaining: 0 }), "rest-quota", ["ci"]],
  "GraphQL quota spent": [
    (_, { access }) => Object.assign(access.graphql, { remaining: 0 }),
    "graphql-quota",
    ["reviews", "blockers"],
  ],
  "replies cut half way": [(_, github) => github.fail(faults.cutBodyCleanly), "github-unavailable", EVERY_CHECK],
};

describe("all clear", () => {
  test.for(Object.entries(CLEAR))("%s", async ([, arrange]) => {
    const { repo, beat } = await watching();
    arrange(repo);
    expect(await beat()).toMatchObject({ lines: [], unchecked: [] });
    expect(await beat()).toMatchObject({ lines: [], unchecked: [] });
  });
});

describe.for(Object.entries(ONE_FINDING))("one %s finding", ([check, situations]) => {
  test.for(Object.entries(situations))("%s", async ([, [arrange, line]]) => {
    const { repo, github, beat } = await watching();
    arrange(repo);
    const first = await beat();
    expect(first).toMatchObject({ lines: [line], findings: [{ check, repo: "acme/app" }], unchecked: [] });

    expect(await beat()).toMatchObject({ findings: first.findings, unchecked: [] });
    expect(github.spent).toEqual({ rest: 0, points: 1 });
  });
});

describe("incomplete, with the cause", () => {
  test.for(Object.entries(INCOMPLETE))("%s", async ([, [arrange, key, checks]]) => {
    const { repo, github, beat } = await watching();
    repo.run("success");
    arrange(repo, github);
    expect(await beat()).toMatchObject({ lines: [], unchecked: checks.map((check) => ({ check, key })) });
  });
});
