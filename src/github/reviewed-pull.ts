import * as connections from "./connections.ts";
import type { Graph } from "./graph.ts";
import { isTrusted } from "./people.ts";
import { DELETED_FORK, isAuthor, type Pull } from "./repository.ts";

/** A thread or a review that is owed an answer. */
export interface Feedback {
  id: string;
  author: string | null;
  url: string;
  at: number | null;
}

/** A pull request with what only GraphQL tells. */
export interface ReviewedPull extends Pull {
  id: string;
  /** The commit is null where the base branch was deleted. */
  base: { name: string; sha: string | null; at: number | null };
  unresolvedThreads: string[];
  changeRequests: Feedback[];
  /** How many reviews neither approve nor request changes. Every reply in a thread is one. */
  commentReviews: number;
  /** Those whose review is asked for. */
  awaited: string[];
  /** The token's user is among them. */
  awaitsViewer: boolean;
  /** The base branch's rules ask for an approval that it does not have. */
  lacksApproval: boolean;
}

/** Reads the rest of each of its lists. */
export async function completePull(graph: Graph, node: connections.PullNode): Promise<ReviewedPull> {
  const { id, author, baseRef, isCrossRepository: fromFork } = node;
  const viewer = await graph.viewer();
  const labels = await graph.follow(id, connections.pullLabels, node.labels);
  const threads = await graph.follow(id, connections.threads, node.reviewThreads);
  const opinions = await graph.follow(id, connections.opinions, node.latestOpinionatedReviews);
  const requested = await graph.follow(id, connections.reviewRequests, node.reviewRequests);
  const awaited = requested.flatMap(({ requestedReviewer }) => requestedReviewer ?? []);
  const last = node.commits.nodes.find((each) => each?.commit.oid === node.headRefOid)?.commit;
  return {
    id,
    number: node.number,
    title: node.title,
    url: node.url,
    author: author.login,
    isOwn: isAuthor(viewer, author),
    byStranger: fromFork && !isTrusted(author, node.authorAssociation),
    draft: node.isDraft,
    labels,
    openedAt: node.createdAt,
    updatedAt: node.updatedAt,
    branch: node.headRefName,
    fromFork,
    fork: fromFork ? (node.headRepository?.nameWithOwner ?? DELETED_FORK) : null,
    head: last ? connections.headOf(last) : { sha: node.headRefOid, rollup: "unknown" },
    // A commit's date is whatever its author's clock said.
    pushedAt: Math.min(last?.committedDate ?? node.updatedAt, node.updatedAt),
    base: { name: node.baseRefName, sha: baseRef?.target.oid ?? null, at: baseRef?.target.committedDate ?? null },
    unresolvedThreads: threads.filter(({ isResolved }) => !isResolved).map((thread) => thread.id),
    changeRequests: opinions
      .filter(({ state }) => state === "CHANGES_REQUESTED")
      .map((review) => ({ id: review.id, author: review.author, url: review.url, at: review.submittedAt })),
    commentReviews: node.reviews?.totalCount ?? 0,
    awaited,
    awaitsViewer: viewer !== null && awaited.includes(viewer),
    lacksApproval: node.reviewDecision !== null && node.reviewDecision !== "APPROVED",
  };
}
