import * as z from "zod";
import { login } from "./connections.ts";
import { buildQuery, type Graph } from "./graph.ts";
import { timestamp } from "./replies.ts";

const IDS_A_QUERY = 100;

/** The first submitted comment of a review thread. */
export interface Opening {
  author: string | null;
  url: string;
  at: number;
}

const comment = z.object({ state: z.string(), author: login, url: z.string(), createdAt: timestamp });
const thread = z.object({ id: z.string(), comments: z.object({ nodes: z.array(comment.nullable()) }) });
const reply = z.object({ nodes: z.array(thread.nullable()) });

/** By thread id. A thread that is only a draft of the token's owner is left out. */
export async function readOpenings(graph: Graph, ids: string[]): Promise<Record<string, Opening>> {
  const openings: Record<string, Opening> = {};
  for (let start = 0; start < ids.length; start += IDS_A_QUERY) {
    const query = buildQuery(
      (bind) => `nodes(ids: ${bind(ids.slice(start, start + IDS_A_QUERY), "[ID!]!")}) {
        ... on PullRequestReviewThread { id comments(first: 5) { nodes { state author { login } url createdAt } } }
      }`,
    );
    const { nodes } = await graph.ask(query, reply);
    for (const { id, comments } of nodes.filter((node) => node !== null)) {
      const first = comments.nodes.find((each) => each && each.state !== "PENDING");
      if (first) openings[id] = { author: first.author, url: first.url, at: first.createdAt };
    }
  }
  return openings;
}
