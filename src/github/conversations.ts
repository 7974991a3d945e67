import * as z from "zod";
import { login } from "./connections.ts";
import { type Graph, pageOf, select } from "./graph.ts";
import { AUTHOR, author } from "./people.ts";
import { timestamp } from "./replies.ts";

// A bot's review can be 60 kB, and each review's count of threads is charged for.
const PULLS_A_QUERY = 20;
const FIRST_REVIEWS = 20;

const review = z.object({
  id: z.string(),
  state: z.string(),
  author,
  body: z.string(),
  url: z.string(),
  submittedAt: timestamp.nullable(),
  commit: z.object({ oid: z.string() }).nullable(),
  comments: z.object({ totalCount: z.number() }),
});
const comment = z.object({ author: login, createdAt: timestamp });

const reviews = {
  on: "PullRequest",
  field: "reviews",
  parameters: () => "states: [COMMENTED, APPROVED]",
  selection: `id state ${AUTHOR} body url submittedAt commit { oid } comments { totalCount }`,
  page: pageOf(review),
};
const comments = {
  on: "PullRequest",
  field: "comments",
  selection: "author { login } createdAt",
  page: pageOf(comment),
};

const pull = z.object({ id: z.string(), reviews: reviews.page, comments: comments.page });
const PULL = `... on PullRequest { id ${select(reviews, String, FIRST_REVIEWS)} ${select(comments, String, 100)} }`;

export type Review = z.output<typeof review>;

/** A pull request's approvals and comment-only reviews, and its comments outside threads. Both oldest first. */
export interface Conversation {
  reviews: Review[];
  comments: z.output<typeof comment>[];
}

/** By pull request id. One that GitHub did not give whole is absent. */
export async function readConversations(graph: Graph, ids: string[]): Promise<Map<string, Conversation>> {
  const read = async (node: z.output<typeof pull>) => {
    const lists = await Promise.all([
      graph.follow(node.id, reviews, node.reviews),
      graph.follow(node.id, comments, node.comments),
    ]);
    const isWhole = !graph.hasHoles(reviews) && !graph.hasHoles(comments);
    return isWhole ? [[node.id, { reviews: lists[0], comments: lists[1] }] as const] : [];
  };
  const nodes = await graph.nodes(ids, PULL, pull, PULLS_A_QUERY);
  return new Map((await Promise.all(nodes.map(read))).flat());
}
