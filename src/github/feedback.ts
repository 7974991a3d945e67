import * as z from "zod";
import { buildQuery, type Graph } from "./graph.ts";
import { AUTHOR, author, isTrusted, plainLogin } from "./people.ts";

/** GitHub's limit for one query. */
const MOST_IDS = 100;
const MOST_COMMENTS = 50;
const COMMENT = `state body url authorAssociation ${AUTHOR}`;

/** A comment in a review thread, or the body of a review. */
export interface Comment {
  /** The node id of its thread or review, so the comments of one thread share it. */
  id: string;
  path: string | null;
  /** Null also where the code has changed since. */
  line: number | null;
  author: string | null;
  text: string;
  url: string;
  /** By an owner, a member, a collaborator or a bot. */
  trusted: boolean;
}

const comment = z.object({
  state: z.string(),
  body: z.string(),
  url: z.string(),
  authorAssociation: z.string(),
  author,
});
const thread = z.object({
  id: z.string(),
  path: z.string(),
  line: z.number().nullable(),
  comments: z.object({ nodes: z.array(comment.nullable()), pageInfo: z.object({ hasNextPage: z.boolean() }) }),
});
const review = comment.extend({ id: z.string() });
const reply = z.object({ nodes: z.array(z.union([thread, review]).nullable()) });

/** What was said in these threads and reviews, without the drafts of the token's owner. */
export async function readFeedback(graph: Graph, ids: string[]): Promise<{ comments: Comment[]; isWhole: boolean }> {
  const query = buildQuery(
    (bind) => `nodes(ids: ${bind(ids.slice(0, MOST_IDS), "[ID!]!")}) {
      ... on PullRequestReviewThread {
        id path line comments(first: ${MOST_COMMENTS}) { pageInfo { hasNextPage } nodes { ${COMMENT} } }
      }
      ... on PullRequestReview { id ${COMMENT} }
    }`,
  );
  const nodes = (await graph.ask(query, reply)).nodes.filter((node) => node !== null);
  const comments = nodes.flatMap((node) => {
    if (!("comments" in node)) return submitted(node, { id: node.id, path: null, line: null });
    const place = { id: node.id, path: node.path, line: node.line };
    return node.comments.nodes.flatMap((each) => submitted(each, place));
  });
  const isCut = nodes.some(
    (node) => "comments" in node && (node.comments.pageInfo.hasNextPage || node.comments.nodes.includes(null)),
  );
  return { comments, isWhole: nodes.length === ids.length && !isCut };
}

function submitted(said: z.output<typeof comment> | null, place: Pick<Comment, "id" | "path" | "line">): Comment[] {
  if (!said || said.state === "PENDING") return [];
  const trusted = isTrusted(said.author, said.authorAssociation);
  const { login } = said.author;
  return [{ ...place, author: login && plainLogin(login), text: said.body, url: said.url, trusted }];
}
