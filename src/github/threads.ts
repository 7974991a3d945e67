import * as z from "zod";
import { login } from "./connections.ts";
import type { Graph } from "./graph.ts";
import { timestamp } from "./replies.ts";

/** The first submitted comment of a review thread. */
export interface Opening {
  author: string | null;
  url: string;
  at: number;
}

const comment = z.object({ state: z.string(), author: login, url: z.string(), createdAt: timestamp });
const thread = z.object({ id: z.string(), comments: z.object({ nodes: z.array(comment.nullable()) }) });
const THREAD =
  "... on PullRequestReviewThread { id comments(first: 5) { nodes { state author { login } url createdAt } } }";

/** By thread id. Null for one that is only a draft of the token's owner; one that GitHub did not give is absent. */
export async function readOpenings(graph: Graph, ids: string[]): Promise<Record<string, Opening | null>> {
  const openings = (await graph.nodes(ids, THREAD, thread)).flatMap(({ id, comments }) => {
    const first = comments.nodes.find((each) => each && each.state !== "PENDING");
    const opening = first ? { author: first.author, url: first.url, at: first.createdAt } : null;
    const isDraft = comments.nodes.length > 0 && !comments.nodes.includes(null);
    return opening || isDraft ? [[id, opening] as const] : [];
  });
  return Object.fromEntries(openings);
}
