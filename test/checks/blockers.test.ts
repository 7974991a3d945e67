import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { githubFaults } from "../support/index.ts";
import { isGraphql, watching } from "./watch.ts";

describe("labels", () => {
  test("count in any letter case, on open issues and pull requests, once each", async () => {
    const { repo, github, beat } = await watching({ blockers: { labels: ["blocked", 'needs "owner"'] } });
    repo.issue({ labels: ["Blocked", 'needs "owner"'] });
    repo.pull({ labels: ["Blocked"] });
    repo.issue({ labels: ["Blocked"] }).close();
    repo.issue({ labels: ["unblocked"] });
    const lines = ['#1 Needs the staging key · labelled needs "owner"', "#2 Fix login · labelled Blocked"];
    repo.issue({ labels: ["Blocked"], title: "Waiting" });
    expect((await beat()).lines.toSorted()).toEqual([...lines, "#5 Waiting · labelled Blocked"]);
    expect((await beat()).lines).toHaveLength(3);
    expect(github.requestsTo(isGraphql)).toHaveLength(1);
  });

  test("are found past the first page", async () => {
    const { repo, beat } = await watching();
    for (let index = 0; index < 130; index++) repo.issue({ labels: ["blocked"] });
    expect((await beat()).findings).toHaveLength(130);
  });

  test("an issue that GitHub returns for a label that it does not have is no blocker", async () => {
    const { repo, beat } = await watching();
    const [issue] = [repo.issue({ labels: ["blocked"] }), repo.issue({ labels: ["bug", "blocked"] })];
    await beat();
    Object.assign(issue, { labels: ["bug"], formerLabels: ["blocked"] });
    expect(await beat()).toMatchObject({
      findings: [{ key: "labelled:2" }],
      ended: [{ key: "labelled:1", dropped: undefined }],
      unchecked: [],
    });
  });

  test("a stranger's issue or pull request is marked as that", async () => {
    const { repo, beat } = await watching();
    const labels = ["blocked"];
    repo.issue({ labels, association: "NONE" });
    repo.issue({ labels, association: "COLLABORATOR" });
    repo.issue({ labels, author: "lint[bot]" });
    repo.pull({ labels, fork: "visitor/app" });
    expect((await beat()).findings.map(({ target }) => target.byStranger)).toEqual([true, false, false, true]);
  });

  const unlisted = "blockers.labels no longer has blocked";
  test.for([
    ["issue", "is closed", (item) => item.close(), {}, undefined],
    ["issue", "loses it", (item) => item.labels.pop(), {}, undefined],
    ["issue", "keeps a label that is unlisted", () => {}, { blockers: { labels: ["stuck"] } }, unlisted],
    ["pull", "keeps a label that is unlisted", () => {}, { blockers: { labels: [] } }, unlisted],
    ["pull", "loses a label that is unlisted", (item) => item.labels.pop(), { blockers: { labels: [] } }, undefined],
    ["pull", "is left out", () => {}, { pulls: { authors: ["other"] } }, "pulls.authors leaves its author out"],
  ])("the end of a labelled %s that %s", async ([kind, , change, config, dropped]) => {
    const { box, repo, beat } = await watching();
    const item = repo[kind]({ labels: ["blocked"] });
    await beat();
    change(item);
    box.writeConfig({ repos: ["acme/app"], ...config });
    expect(await beat()).toMatchObject({ findings: [], unchecked: [], ended: [{ dropped }] });
  });
});

describe("merge conflicts", () => {
  const asksMergeable = ({ body }) => body.includes("mergeable");

  async function conflicted() {
    const world = await watching();
    const pull = Object.assign(world.repo.pull(), { mergeable: "CONFLICTING" });
    return { ...world, pull, first: await world.beat() };
  }

  test("one is a blocker until it is mended, and is asked about only when a side has moved", async () => {
    const { repo, github, pull, first, beat } = await conflicted();
    expect(first.findings).toMatchObject([{ check: "blockers", kind: "obstacle", detail: "merge conflict with main" }]);
    expect((await beat()).findings).toEqual(first.findings);
    expect(github.requestsTo(asksMergeable)).toEqual([]);
    pull.push().mergeable = "MERGEABLE";
    expect((await beat()).ended).toMatchObject([{ key: "conflict:1", dropped: undefined }]);
    repo.push();
    pull.mergeable = "CONFLICTING";
    expect((await beat()).findings).toHaveLength(1);
  });

  test("UNKNOWN keeps the last answer, also without the cache, and is asked again", async () => {
    const { box, repo, pull, first, beat } = await conflicted();
    const other = repo.pull();
    for (const each of [pull, other]) each.push().mergeable = "UNKNOWN";
    rmSync(box.path("state/cache"), { recursive: true });
    expect(await beat()).toMatchObject({ findings: [{ key: "conflict:1" }], marks: first.marks, unchecked: [] });
    pull.mergeable = "MERGEABLE";
    other.mergeable = "CONFLICTING";
    expect((await beat()).findings).toMatchObject([{ key: "conflict:2" }]);
  });

  test("a first UNKNOWN is asked again within the beat", async () => {
    const { repo, github, beat } = await watching();
    const pull = repo.pull();
    const answers = ["UNKNOWN", "CONFLICTING"];
    github.onRequest((request) => asksMergeable(request) && Object.assign(pull, { mergeable: answers.shift() }));
    expect((await beat()).findings).toMatchObject([{ key: "conflict:1" }]);
  });

  test("a failed lookup is unchecked, and hides no label's end", async () => {
    const { repo, github, pull, beat } = await conflicted();
    const issue = repo.issue({ labels: ["blocked"] });
    await beat();
    issue.close();
    pull.push();
    github.fail(githubFaults.secondaryLimit(), { on: asksMergeable });
    expect(await beat()).toMatchObject({
      findings: [{ key: "conflict:1" }],
      ended: [{ key: "labelled:2" }],
      unchecked: [{ check: "blockers" }],
    });
  });
});

test.for([
  ["is green", () => {}, true],
  ["has its required approval", (pull) => Object.assign(pull, { needsApproval: true }).review("APPROVED"), true],
  ["lacks it", (pull) => Object.assign(pull, { needsApproval: true }), false],
  ["is a draft", (pull) => Object.assign(pull, { draft: true }), false],
  ["is still being checked", (pull) => pull.head.status("ci", "pending"), false],
  ["has a conflict", (pull) => Object.assign(pull, { mergeable: "CONFLICTING" }), false],
  ["has an open thread", (pull) => pull.thread(), false],
  ["has a review to answer", (pull) => pull.review("COMMENTED", "reviewer", { body: "Why?" }), false],
])("whether a pull request that %s waits to be merged", async ([, arrange, waits]) => {
  const { repo, beat } = await watching();
  const pull = repo.pull({ author: "owner" });
  pull.run("success");
  arrange(pull);
  expect((await beat()).ledger.waiting).toMatchObject(waits ? [{ kind: "merge", target: { isOwn: true } }] : []);
});
