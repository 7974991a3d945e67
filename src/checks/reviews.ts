import { faults } from "../github/faults.ts";
import type { ReviewedPull } from "../github/overview.ts";
import { type Opening, readOpenings } from "../github/threads.ts";
import { type Finding, RESOLVED } from "../ledger/types.ts";
import { counted, someOf } from "../system/text.ts";
import { counts, person, pullTarget } from "./pulls.ts";
import type { RepoCheck } from "./types.ts";

type Openings = Record<string, Opening | null>;

export const reviews: RepoCheck = {
  name: "reviews",
  on: "repository",
  async run({ overview, graph, config, notes }) {
    const { pulls: open, gaps } = await overview;
    const pulls = open.filter((pull) => counts(pull, config.pulls));
    const ids = pulls.flatMap((pull) => pull.unresolvedThreads);
    const known = (notes.reviews ?? {}) as Openings;
    const unseen = ids.filter((id) => !known[id]);
    const openings = { ...known, ...(await readOpenings(graph, unseen)) };
    notes.reviews = Object.fromEntries(ids.map((id) => [id, openings[id]]));
    const unread = ids.some((id) => openings[id] === undefined) ? faults.partial().fault : null;
    const findings = pulls.flatMap((pull) => judgeReviews(pull, openings) ?? []);
    return { findings, endOf: () => RESOLVED, unchecked: gaps.pulls ?? gaps.feedback ?? unread };
  },
};

function judgeReviews(pull: ReviewedPull, openings: Openings): Finding | null {
  const threads = pull.unresolvedThreads.flatMap((id) => (openings[id] ? { id, ...openings[id] } : []));
  const requests = pull.changeRequests.filter(({ author }) => author === null || !pull.awaited.includes(author));
  const feedback = [...threads, ...requests];
  if (!feedback[0]) return null;
  const times = feedback.flatMap(({ at }) => at ?? []);
  const parts = [
    threads.length > 0 && `${counted(threads.length, "thread")} from ${authorsOf(threads)}`,
    requests.length > 0 && `changes requested by ${authorsOf(requests)}`,
  ];
  return {
    key: `pull:${pull.number}`,
    kind: "review",
    target: pullTarget(pull),
    detail: `${parts.filter(Boolean).join(", ")} · PR by ${person(pull.author)}`,
    url: feedback.length === 1 ? feedback[0].url : pull.url,
    since: times.length > 0 ? times.reduce((one, other) => Math.min(one, other)) : null,
    marks: feedback.map(({ id }) => id),
    count: feedback.length,
  };
}

function authorsOf(feedback: { author: string | null }[]): string {
  const names = feedback.map(({ author }) => person(author));
  return someOf([...new Set(names)], 3);
}
