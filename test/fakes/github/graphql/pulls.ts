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
    headRefName: pull.branch,
    headRefOid: head.sha,
    headRepository: fork && { nameWithOwner: fork },
    statusCheckRollup: rollupField(context, head),
    commits: (paging: Paging) => connection([head], paging, (commit) => ({ commit: commitNode(context, commit) })),
    reviewDecision: null,
    reviewThreads: (paging: Paging) => connection(pull.threads, paging, (thread) => threadNode(context, pull, thread)),
    reviews: (paging: Paging) => connection(pull.reviews, paging, (review) => reviewNode(pull, review)),
    latestOpinionatedReviews: (paging: Paging) =>
      connection(pull.opinions, paging, (review) => reviewNode(pull, review)),
    reviewRequests: (paging: Paging) => connection([...pull.reviewRequests], paging, reviewRequestNode),
  };
}

export function threadNode(context: Context, pull: Pull, thread: Thread): Node {
  return {
    __typename: "PullRequestReviewThread",
    id: `PullRequestReviewThread_${thread.id}`,
    isResolved: thread.resolved,
    isOutdated: thread.outdated,
    pullRequest: () => issueOrPullNode(context, pull),
    comments: (paging: Paging) => connection(thread.comments, paging, (comment) => commentNode(pull, comment)),
  };
}

function commentNode(pull: Pull, { id, author, body, pending, at }: Comment): Node {
  return {
    id: `PullRequestReviewComment_${id}`,
    author: actorNode(author),
    body,
    state: pending ? "PENDING" : "SUBMITTED",
    url: `${pull.url}#discussion_r${id}`,
    createdAt: timestamp(at),
    viewerDidAuthor: author === VIEWER,
  };
}

function reviewNode(pull: Pull, { id, author, state, at }: Review): Node {
  return {
    id: `PullRequestReview_${id}`,
    author: actorNode(author),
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
