import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import * as z from "zod";
import { SECOND } from "../system/duration.ts";
import { faults } from "./faults.ts";
import type { Graph } from "./graph.ts";
import type { ReviewedPull } from "./reviewed-pull.ts";
import type { Token } from "./tokens.ts";

// GitHub works `mergeable` out when it is asked for, which is slow. So it is no part of the overview.
const PULLS_A_QUERY = 25;
const SMALL_QUERIES_AT_ONCE = 3;
const TIME_TO_WORK_IT_OUT = SECOND;

export interface Mergeability {
  /** The head and base commits that were last asked about. */
  commits: string;
  /** GitHub has answered for those commits. Until then `hasConflict` is its answer for earlier ones, if any. */
  isSettled: boolean;
  hasConflict?: boolean;
}

/** By pull request id. */
export type Mergeabilities = Record<string, Mergeability>;

const pullNode = z.object({ id: z.string(), mergeable: z.string() });

/** Whether `known` is GitHub's answer for the pull request as it is now. */
export function isCurrent(known: Mergeability | undefined, pull: ReviewedPull): boolean {
  return known?.commits === commitsOf(pull) && known.isSettled;
}

/** Brings `known` up to date for `pulls`, asking only where the head or base has moved or the answer was UNKNOWN. */
export async function refreshMergeabilities(graph: Graph, pulls: ReviewedPull[], known: Mergeabilities): Promise<void> {
  const isOpen = (pull: ReviewedPull) => !isCurrent(known[pull.id], pull);
  const moved = pulls.filter((pull) => known[pull.id]?.commits !== commitsOf(pull));
  await ask(graph, pulls.filter(isOpen), known);
  // The first question sets GitHub to work. Where the base moves between all beats, there would never be a second.
  if (!moved.some(isOpen)) return;
  await sleep(TIME_TO_WORK_IT_OUT);
  await ask(graph, moved.filter(isOpen), known);
}

async function ask(graph: Graph, pulls: ReviewedPull[], known: Mergeabilities): Promise<void> {
  if (pulls.length === 0) return;
  const token = await graph.token();
  const queue = queues.get(token) ?? new Queue();
  queues.set(token, queue);
  const ids = pulls.map(({ id }) => id);
  const nodes = await queue.ask(graph, ids);
  const answers = new Map(nodes.map(({ id, mergeable }) => [id, mergeable]));
  for (const pull of pulls.filter(({ id }) => answers.has(id))) {
    const answer = answers.get(pull.id);
    const isSettled = answer === "MERGEABLE" || answer === "CONFLICTING";
    const hasConflict = isSettled ? answer === "CONFLICTING" : known[pull.id]?.hasConflict;
    known[pull.id] = { commits: commitsOf(pull), isSettled, hasConflict };
  }
  if (ids.some((id) => !answers.has(id))) throw faults.partial();
}

function readNodes(graph: Graph, ids: string[]) {
  return graph.nodes(ids, "... on PullRequest { id mergeable }", pullNode, PULLS_A_QUERY);
}

/** Repositories that wait their turn share a query. With one each, a hundred would use up GitHub's minute. */
class Queue {
  private readonly limit = pLimit(SMALL_QUERIES_AT_ONCE);
  private next: { ids: string[]; nodes: ReturnType<typeof readNodes> } | undefined;

  /** The answer may hold other repositories' pull requests too. */
  ask(graph: Graph, ids: string[]): ReturnType<typeof readNodes> {
    if (ids.length >= PULLS_A_QUERY) return readNodes(graph, ids);
    if (!this.next || this.next.ids.length + ids.length > PULLS_A_QUERY) {
      const together: string[] = [];
      const send = () => {
        if (this.next?.ids === together) this.next = undefined;
        return readNodes(graph, together);
      };
      this.next = { ids: together, nodes: this.limit(send) };
    }
    this.next.ids.push(...ids);
    return this.next.nodes;
  }
}

/** A token object lasts for one run. */
const queues = new WeakMap<Token, Queue>();

function commitsOf({ head, base }: ReviewedPull): string {
  return `${head.sha} ${base.sha}`;
}
