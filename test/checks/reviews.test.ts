import { expect, test } from "vitest";
import { isGraphql, watching } from "./watch.ts";

const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index));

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
