import { type Conversation, type Review, readConversations } from "../github/conversations.ts";
import type { Feedback, ReviewedPull } from "../github/reviewed-pull.ts";
import type { Repo } from "./types.ts";

/** As in CodeRabbit's `Outside diff range comments (3)`. A count of 0, or "nothing outside the diff", is no match. */
const OUTSIDE_DIFF = /outside (?:of )?(?:the )?diff[^\n()]{0,40}\([1-9]\d*\)|some comments are outside the diff/i;

/** By pull request id. `state` changes with anything that could add or answer a review. */
type Remembered = Record<string, { state: string; reviews: Feedback[] } | undefined>;

/** Gives a pull request's unanswered review bodies, or undefined where they could not be read. */
export async function recallReviewBodies({ graph, notes }: Repo, pulls: ReviewedPull[]) {
  const before = (notes.reviewBodies ?? {}) as Remembered;
  const reviewed = pulls.filter(({ commentReviews }) => commentReviews > 0);
  const changed = reviewed.filter((pull) => before[pull.id]?.state !== stateOf(pull)).map(({ id }) => id);
  const conversations = await readConversations(graph, changed);
  const known: Remembered = {};
  for (const pull of reviewed) {
    const conversation = conversations.get(pull.id);
    if (conversation) known[pull.id] = { state: stateOf(pull), reviews: unanswered(pull, conversation) };
    else if (!changed.includes(pull.id)) known[pull.id] = before[pull.id];
  }
  notes.reviewBodies = known;
  return (pull: ReviewedPull) => (pull.commentReviews > 0 ? known[pull.id]?.reviews : []);
}

function stateOf({ head, updatedAt, commentReviews }: ReviewedPull): string {
  return `${head.sha} ${updatedAt} ${commentReviews}`;
}

/** A push, a comment by the pull request's author or an approval answers all the reviews before it. */
function unanswered(pull: ReviewedPull, { reviews, comments }: Conversation): Feedback[] {
  const isAuthor = (login: string | null) => login !== null && login === pull.author;
  const lastAnswer = reviews.findLastIndex(({ state, author }) => state === "APPROVED" || isAuthor(author.login));
  const commentedAt = comments.findLast(({ author }) => isAuthor(author))?.createdAt ?? 0;
  return reviews
    .slice(lastAnswer + 1)
    .filter(({ commit, submittedAt }) => commit?.oid === pull.head.sha && (submittedAt ?? 0) >= commentedAt)
    .filter(hasFeedbackInBody)
    .map(({ id, author, url, submittedAt }) => ({ id, author: author.login, url, at: submittedAt }));
}

/** A bot writes a summary even when it has found nothing. A person's text above threads only introduces them. */
function hasFeedbackInBody({ author, body, comments }: Review): boolean {
  return author.isBot ? OUTSIDE_DIFF.test(body) : body.trim() !== "" && comments.totalCount === 0;
}
