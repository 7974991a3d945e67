import type { Author, Issue } from "../world/issue.ts";
import { type Comment, Pull, type Review, type Thread } from "../world/pull.ts";
import { timestamp, VIEWER } from "../world/world.ts";
import { commitNode, rollupField } from "./commit.ts";
import { type Context, connection, FieldError, type Node, type Paging } from "./context.ts";

export function issueOrPullNode(context: Context, item: Issue): Node {
  const type = item instanceof Pull ? "PullRequest" : "Issue";
  return {
    __typename: type,
    id: `${type}_${item.id}`,
    number: item.number,
    title: item.title,
    url: item.url,
    state: item.state,
    closed: item.state !== "OPEN",
    author: actorNode(item.author),
    authorAssociation: item.association,
    createdAt: timestamp(item.createdAt),
    updatedAt: timestamp(item.updatedAt),
    repository: { nameWithOwner: item.repo.fullName },
    labels: (paging: Paging) => connection(item.labels, paging, (name) => ({ name })),
    ...(item instanceof Pull && pullFields(context, item)),
  };
}

function pullFields(context: Context, pull: Pull): Node {
  context.pulls.add(pull.id);
  const { repo, head, fork = repo.fullName } = pull;
  return {
    isDraft: pull.draft,
    merged: pull.state === "MERGED",
    isCrossRepository: pull.isFromFork,
    baseRefName: repo.defaultBranch,
    baseRef: () => ({ name: repo.defaultBranch, target: commitNode(context, repo.head()) }),
    mergeable: pull.mergeable,
    headRefName: pull.branch,
    headRefOid: head.sha,
    headRepository: fork && { nameWithOwner: fork },
    statusCheckRollup: rollupField(context, head),
    commits: (paging: Paging) => connection([head], paging, (commit) => ({ commit: commitNode(context, commit) })),
    reviewDecision: reviewDecision(pull),
    comments: (paging: Paging) => connection(pull.conversation, paging, (comment) => commentNode(pull, comment)),
    reviewThreads: (paging: Paging) => connection(pull.threads, paging, (thread) => threadNode(context, pull, thread)),
    reviews: (filter: Paging & { states?: string[] }) => {
      const reviews = pull.reviews.filter(({ state }) => filter.states?.includes(state) ?? true);
      return connection(reviews, filter, (review) => reviewNode(pull, review));
    },
    latestOpinionatedReviews: (paging: Paging) =>
      connection(pull.opinions, paging, (review) => reviewNode(pull, review)),
    reviewRequests: (paging: Paging) => connection([...pull.reviewRequests], paging, reviewRequestNode),
  };
}

function reviewDecision({ needsApproval, opinions }: Pull): string | null {
  if (!needsApproval) return null;
  const given = ["CHANGES_REQUESTED", "APPROVED"].find((wanted) => opinions.some(({ state }) => state === wanted));
  return given ?? "REVIEW_REQUIRED";
}

export function threadNode(context: Context, pull: Pull, thread: Thread): Node {
  return {
    __typename: "PullRequestReviewThread",
    id: `PullRequestReviewThread_${thread.id}`,
    isResolved: thread.resolved,
    isOutdated: thread.outdated,
    path: thread.path,
    line: thread.line,
    pullRequest: () => issueOrPullNode(context, pull),
    comments: (paging: Paging) => connection(thread.comments, paging, (comment) => commentNode(pull, comment)),
  };
}

function commentNode(pull: Pull, { id, author, association, body, pending, at }: Comment): Node {
  return {
    id: `PullRequestReviewComment_${id}`,
    author: actorNode(author),
    authorAssociation: association,
    body,
    state: pending ? "PENDING" : "SUBMITTED",
    url: `${pull.url}#discussion_r${id}`,
    createdAt: timestamp(at),
    viewerDidAuthor: author === VIEWER,
  };
}

export function reviewNode(pull: Pull, { id, author, association, state, body, sha, threads, at }: Review): Node {
  const openings = threads.flatMap(({ comments }) => comments.slice(0, 1));
  return {
    __typename: "PullRequestReview",
    id: `PullRequestReview_${id}`,
    author: actorNode(author),
    authorAssociation: association,
    body,
    commit: { oid: sha },
    comments: (paging: Paging) => connection(openings, paging, (comment) => commentNode(pull, comment)),
    state,
    url: `${pull.url}#pullrequestreview-${id}`,
    submittedAt: state === "PENDING" ? null : timestamp(at),
  };
}

function reviewRequestNode(reviewer: string): Node {
  if (!reviewer.includes("/")) return { requestedReviewer: actorNode(reviewer) };
  const refused = new FieldError("INSUFFICIENT_SCOPES", "This field requires one of these scopes: ['read:org']");
  return { requestedReviewer: { __typename: "Team", name: refused, slug: refused } };
}

function actorNode(author: Author): Node | null {
  if (author === null) return null;
  const login = author.replace(/\[bot\]$/, "");
  return { __typename: login === author ? "User" : "Bot", login };
}
