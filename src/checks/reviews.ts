import type { Config } from "../config/schema.ts";
import { faults } from "../github/faults.ts";
import type { Feedback, ReviewedPull } from "../github/reviewed-pull.ts";
import { type Opening, readOpenings } from "../github/threads.ts";
import type { Finding, Waiting } from "../ledger/types.ts";
import { counted, someOf } from "../system/text.ts";
import { counts, endOfPull, isMe, person, pullTarget } from "./pulls.ts";
import { recallReviewBodies } from "./review-bodies.ts";
import type { Repo, RepoCheck } from "./types.ts";

type Openings = Record<string, Opening | null | undefined>;

export const reviews: RepoCheck = {
  name: "reviews",
  on: "repository",
  async run(repo) {
    const rules = repo.config.pulls;
    const { pulls: open, gaps } = await repo.overview;
    // Else no pull request would count, and all would seem clear.
    if (rules.authors.some(isMe) && (await repo.graph.viewer()) === null) throw faults.noUser();
    const pulls = open.filter((pull) => counts(pull, rules));
    const [openings, bodiesOf] = await Promise.all([recallOpenings(repo, pulls), recallReviewBodies(repo, pulls)]);
    const isUnread = Object.values(openings).includes(undefined) || pulls.some((pull) => !bodiesOf(pull));
    return {
      findings: pulls.flatMap((pull) => judgeReviews(pull, openings, bodiesOf(pull) ?? []) ?? []),
      endOf: ({ target }) => endOfPull(open, target.pull?.number, rules),
      unchecked: gaps.pulls ?? gaps.feedback ?? (isUnread ? faults.partial().fault : null),
      waiting: reviewsAsked(open, rules),
    };
  },
};

async function recallOpenings({ graph, notes }: Repo, pulls: ReviewedPull[]): Promise<Openings> {
  const ids = pulls.flatMap((pull) => pull.unresolvedThreads);
  const known = (notes.reviews ?? {}) as Openings;
  const unseen = ids.filter((id) => !known[id]);
  const read = await readOpenings(graph, unseen);
  const openings = Object.fromEntries(ids.map((id) => [id, known[id] ?? read[id]]));
  notes.reviews = openings;
  return openings;
}

/** A thread's mark is its id, so no reply in it is news, least of all the author's own. */
function judgeReviews(pull: ReviewedPull, openings: Openings, bodies: Feedback[]): Finding | null {
  const threads = pull.unresolvedThreads.flatMap((id) => (openings[id] ? { id, ...openings[id] } : []));
  const requests = pull.changeRequests.filter(({ author }) => author === null || !pull.awaited.includes(author));
  const feedback = [...threads, ...requests, ...bodies];
  if (!feedback[0]) return null;
  const ids = feedback.map(({ id }) => id);
  const dated = feedback.flatMap(({ id, at }) => (at === null ? [] : [[id, at] as const]));
  const parts = [
    threads.length > 0 && `${counted(threads.length, "thread")} from ${authorsOf(threads)}`,
    requests.length > 0 && `changes requested by ${authorsOf(requests)}`,
    bodies.length > 0 && `${counted(bodies.length, "review")} from ${authorsOf(bodies)}`,
  ];
  return {
    key: `pull:${pull.number}`,
    kind: "review",
    target: { ...pullTarget(pull), feedback: ids },
    detail: `${parts.filter(Boolean).join(", ")} · PR by ${person(pull.author)}`,
    url: feedback.length === 1 ? feedback[0].url : pull.url,
    since: dated.length > 0 ? dated.map(([, at]) => at).reduce((one, other) => Math.min(one, other)) : null,
    marks: ids,
    markedAt: Object.fromEntries(dated),
    count: feedback.length,
  };
}

function authorsOf(feedback: Feedback[]): string {
  return someOf([...new Set(feedback.map(({ author }) => person(author)))], 3);
}

/** `pulls.authors` picks the work that the person answers for, and a review is asked by others. */
function reviewsAsked(open: ReviewedPull[], rules: Config["pulls"]): Waiting[] {
  return open
    .filter((pull) => pull.awaitsViewer && counts(pull, { ...rules, authors: [] }))
    .map((pull) => ({ kind: "review", target: pullTarget(pull), url: pull.url, since: null }));
}
