import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { MINUTE } from "../support/index.ts";
import { isGraphql, watching } from "./watch.ts";

const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const remark = (pull, author = "reviewer", body = "The lock is never released.") =>
  pull.review("COMMENTED", author, { body });
const later = (pull) => {
  pull.repo.world.clock.advance(MINUTE);
  return pull;
};
const OUTSIDE = "<summary>⚠️ Outside diff range comments (2)</summary>";

test.for([
  ["an outdated thread", (pull) => pull.thread({ outdated: true }), "1 thread from reviewer"],
  ["a bot's thread", (pull) => pull.thread({ author: "copilot-pull-request-reviewer[bot]" }), "1 thread from Copilot"],
  [
    "a thread with an unsubmitted reply",
    (pull) => pull.comment(pull.thread(), { pending: true }),
    "1 thread from reviewer",
  ],
  [
    "one open thread after 250 resolved",
    (pull) => [repeat(250, () => pull.thread({ resolved: true })), pull.thread()],
    "1 thread from reviewer",
  ],
  [
    "many threads",
    (pull) => repeat(230, (index) => pull.thread({ author: `r${index % 5}` })),
    "230 threads from r0, r1, r2 and 2 more",
  ],
  [
    "changes requested, then a comment",
    (pull) => [pull.review("CHANGES_REQUESTED"), pull.review("COMMENTED")],
    "changes requested by reviewer",
  ],
  [
    "changes requested, then a push",
    (pull) => [pull.review("CHANGES_REQUESTED"), pull.push()],
    "changes requested by reviewer",
  ],
  [
    "changes requested, then others approve or are asked",
    (pull) => [
      pull.review("CHANGES_REQUESTED"),
      repeat(120, (index) => pull.review("APPROVED", `r${index}`)),
      pull.requestReview("acme/team"),
    ],
    "changes requested by reviewer",
  ],
  ["changes requested, then approved", (pull) => [pull.review("CHANGES_REQUESTED"), pull.review("APPROVED")], null],
  [
    "changes requested, then dismissed",
    (pull) => Object.assign(pull.review("CHANGES_REQUESTED"), { state: "DISMISSED" }),
    null,
  ],
  [
    "a bot asked to review again",
    (pull) => [pull.review("CHANGES_REQUESTED", "lint[bot]"), pull.requestReview("lint[bot]")],
    null,
  ],
  ["a review that is only a body", remark, "1 review from reviewer"],
  ["a body, then a push", (pull) => [remark(pull), pull.push()], null],
  ["a body, then an approval", (pull) => [remark(pull), pull.review("APPROVED")], null],
  ["a body, then the author's comment", (pull) => [remark(pull), later(pull).comment(null, { author: "agent" })], null],
  ["a body, then the author's reply in a thread", (pull) => [remark(pull), remark(pull, "agent", "")], null],
  ["a body, then another's comment", (pull) => [remark(pull), later(pull).comment(null)], "1 review from reviewer"],
  [
    "a body after many answers",
    (pull) => [
      pull.review("APPROVED"),
      repeat(30, () => remark(pull, "agent")),
      pull.comment(null, { author: "agent" }),
      remark(later(pull)),
    ],
    "1 review from reviewer",
  ],
  ["the author's own body", (pull) => remark(pull, "agent"), null],
  [
    "a body above threads that are resolved",
    (pull) => pull.review("COMMENTED", "reviewer", { body: "See below.", threads: [pull.thread({ resolved: true })] }),
    null,
  ],
  [
    "a bot's comments outside the diff, beside a thread",
    (pull) => pull.review("COMMENTED", "coderabbitai[bot]", { body: OUTSIDE, threads: [pull.thread()] }),
    "1 thread from reviewer, 1 review from coderabbitai",
  ],
  [
    "bots' summaries that found nothing",
    (pull) => [
      remark(pull, "copilot-pull-request-reviewer[bot]", "Copilot reviewed 3 files and generated no comments."),
      remark(pull, "coderabbitai[bot]", "Outside diff range comments (0)"),
    ],
    null,
  ],
  ["a thread on a merged pull request", (pull) => pull.merge().thread(), null],
])("%s", async ([, arrange, detail]) => {
  const { repo, beat } = await watching();
  arrange(repo.pull());
  const lines = detail ? [`#1 Fix login · ${detail} · PR by agent`] : [];
  expect(await beat()).toMatchObject({ lines, unchecked: [] });
});

test("the count adds threads and change requests, and only a new one brings a new mark", async () => {
  const { repo, github, beat } = await watching();
  const pull = repo.pull();
  const [first] = repeat(2, () => pull.thread());
  const draft = pull.thread({ pending: true });
  pull.review("CHANGES_REQUESTED");
  const before = await beat();
  expect(before.findings).toMatchObject([{ count: 3, url: pull.url }]);

  first.resolved = true;
  draft.comments[0].pending = false;
  const { marks } = await beat();
  expect(marks).toHaveLength(3);
  expect(marks.filter((mark) => !before.marks.includes(mark))).toHaveLength(1);
  await beat();
  expect(github.requestsTo(isGraphql)).toHaveLength(1);
});

test.for([
  [{}, [1, 2, 3, 4]],
  [{ drafts: false }, [1, 3, 4]],
  [{ authors: ["@Agent"] }, [1, 2, 4]],
  [{ authors: ["dependabot"] }, [3]],
  [{ ignoreAuthors: ["Dependabot[bot]"] }, [1, 2, 4]],
  [{ ignoreLabels: ["wip"] }, [1, 2, 3]],
])("pulls: %j decides for every check", async ([rules, numbers]) => {
  const { repo, beat } = await watching({ pulls: { ...rules, staleAfter: "1m" } });
  for (const options of [{}, { draft: true }, { author: "dependabot[bot]" }, { labels: ["WIP"] }]) {
    const pull = repo.pull(options);
    pull.labels.push("blocked");
    pull.thread();
    pull.run("failure");
  }
  const expected = ["ci", "reviews", "blockers", "stale"].flatMap((check) =>
    numbers.map((number) => `${check} #${number}`),
  );
  expect((await beat()).findings.map(({ check, subject }) => `${check} ${subject.split(" ")[0]}`)).toEqual(expected);
});

test("feedback is read once, has its ids and times, and is the same without the cache", async () => {
  const { box, repo, github, beat } = await watching();
  const pull = repo.pull();
  const thread = pull.thread();
  const review = remark(later(pull));
  const { findings } = await beat();
  const ids = [`PullRequestReviewThread_${thread.id}`, `PullRequestReview_${review.id}`];
  expect(findings).toMatchObject([{ marks: ids, target: { feedback: ids } }]);
  expect(findings[0].markedAt[ids[1]] - findings[0].markedAt[ids[0]]).toBeGreaterThanOrEqual(MINUTE);
  expect((await beat()).findings).toEqual(findings);
  expect(github.requestsTo(isGraphql)).toHaveLength(1);
  rmSync(box.path("state/cache"), { recursive: true });
  expect((await beat()).findings).toEqual(findings);

  pull.comment(thread, { author: "agent" });
  remark(pull, "agent", "");
  expect((await beat()).marks).toEqual([ids[0]]);
});

test.for([
  ["its thread is resolved", (pull) => Object.assign(pull.threads[0], { resolved: true }), undefined],
  ["it is closed", (pull) => pull.close(), undefined],
  ["it becomes a draft", (pull) => Object.assign(pull, { draft: true }), "it is a draft, and pulls.drafts is off"],
  ["it is labelled", (pull) => pull.labels.push("wip"), "it has a label in pulls.ignoreLabels"],
])("a pull request's finding ends when %s", async ([, change, dropped]) => {
  const { repo, beat } = await watching({ pulls: { drafts: false, ignoreLabels: ["wip"] } });
  const pull = repo.pull();
  pull.thread();
  await beat();
  change(pull);
  expect((await beat()).ended).toMatchObject([{ dropped }]);
});

test.for([
  ["@me", "owner"],
  ["Copilot", "copilot-swe-agent[bot]"],
  ["app/copilot-swe-agent", "copilot-swe-agent[bot]"],
])("pulls.authors: [%s] finds %s, with GraphQL and without", async ([login, author]) => {
  const { repo, github, beat } = await watching({ pulls: { authors: [login] } });
  for (const options of [{ author }, {}]) repo.pull(options).run("failure");
  const expected = [{ check: "ci", target: { pull: { number: 1 }, isOwn: login === "@me" } }];
  expect((await beat()).findings).toMatchObject(expected);
  github.access.graphql.remaining = 0;
  expect((await beat()).findings).toMatchObject(expected);
});

test("a pull request's target says where it comes from, with GraphQL and without", async () => {
  const { repo, github, beat } = await watching({ pulls: { staleAfter: "1m" } });
  repo.pull({ association: "NONE" });
  repo.pull({ fork: "visitor/app" });
  repo.pull({ fork: "member/app", association: "MEMBER" });
  repo.pull({ fork: null });
  const targets = [
    { fork: undefined, byStranger: false, isOwn: false, pushedAt: expect.any(Number) },
    { fork: "visitor/app", byStranger: true },
    { fork: "member/app", byStranger: false },
    { fork: expect.any(String), byStranger: true },
  ];
  for (const remaining of [5000, 0]) {
    github.access.graphql.remaining = remaining;
    expect(
      (await beat()).findings.map(({ target }) => target).sort((a, b) => a.pull.number - b.pull.number),
    ).toMatchObject(targets);
  }
});

test("a review waits for the user who is asked by name, whatever pulls.authors says, until it is given", async () => {
  const { repo, beat } = await watching({ pulls: { authors: ["@me"], ignoreAuthors: ["dependabot"] } });
  const pull = repo.pull().requestReview("owner");
  repo.pull().requestReview("acme/team").requestReview("other");
  repo.pull({ author: "dependabot[bot]" }).requestReview("owner");
  expect(await beat()).toMatchObject({ findings: [], ledger: { waiting: [{ kind: "review", url: pull.url }] } });
  pull.review("APPROVED", "owner");
  expect((await beat()).ledger.waiting).toEqual([]);
});
