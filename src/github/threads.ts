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

/** By thread id. Null for one that is only a draft of the token's owner; one that GitHub did not give is absent. */
export async function readOpenings(graph: Graph, ids: string[]): Promise<Record<string, Opening | null>> {
  const batches = Array.from({ length: Math.ceil(ids.length / IDS_A_QUERY) }, (_, index) =>
    ids.slice(index * IDS_A_QUERY, (index + 1) * IDS_A_QUERY),
  );
  const threads = (await Promise.all(batches.map((batch) => readThreads(graph, batch)))).flat();
  const openings = threads.flatMap(({ id, comments }) => {
    const first = comments.nodes.find((each) => each && each.state !== "PENDING");
    const opening = first ? { author: first.author, url: first.url, at: first.createdAt } : null;
    return opening || !comments.nodes.includes(null) ? [[id, opening] as const] : [];
  });
  return Object.fromEntries(openings);
}

async function readThreads(graph: Graph, ids: string[]) {
  const query = buildQuery(
    (bind) => `nodes(ids: ${bind(ids, "[ID!]!")}) {
      ... on PullRequestReviewThread { id comments(first: 5) { nodes { state author { login } url createdAt } } }
    }`,
  );
  const { nodes } = await graph.ask(query, reply);
  return nodes.filter((node) => node !== null);
}
