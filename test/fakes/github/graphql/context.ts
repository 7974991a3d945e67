import type { Access, Permission } from "../access.ts";
import { MESSAGES } from "../errors.ts";
import type { World } from "../world/world.ts";

export interface Context {
  world: World;
  access: Access;
  cost: number;
  /** The ids of what the query has touched, which decide how long it takes. */
  repos: Set<number>;
  pulls: Set<number>;
}

/** An object in the graph: each field is its value, or a function of the field's arguments. */
export type Node = Record<string, unknown>;

/** An error at one place in the result; the rest of the data still comes. */
export class FieldError extends Error {
  constructor(
    readonly type: string,
    message: string,
  ) {
    super(message);
  }
}

export function need({ access }: Context, permission: Permission): void {
  if (!access.can(permission)) throw new FieldError("FORBIDDEN", MESSAGES.rights);
}

export interface Paging {
  first?: number | null;
  last?: number | null;
  after?: string | null;
  before?: string | null;
}

/** As on GitHub, a cursor keeps its place among `all` when items before it leave the list. */
export function connection<Item>(items: Item[], paging: Paging, toNode: (item: Item) => unknown, all?: Item[]): Node {
  const places = all && new Map(all.map((item, index) => [item, index]));
  const positions = items.map((item, index) => places?.get(item) ?? index);
  const countUpTo = (position: number) => positions.filter((other) => other <= position).length;
  const cursorAt = (index: number) => btoa(`cursor:${positions[index]}`);
  let start = paging.after ? countUpTo(positionOf(paging.after)) : 0;
  let end = paging.before ? countUpTo(positionOf(paging.before) - 1) : items.length;
  if (paging.first != null) end = Math.min(end, start + paging.first);
  if (paging.last != null) start = Math.max(start, end - paging.last);
  const shown = items.slice(start, end);
  return {
    totalCount: items.length,
    nodes: () => shown.map(toNode),
    edges: () => shown.map((item, index) => ({ cursor: cursorAt(start + index), node: toNode(item) })),
    pageInfo: {
      hasPreviousPage: start > 0,
      hasNextPage: end < items.length,
      startCursor: shown.length > 0 ? cursorAt(start) : null,
      endCursor: shown.length > 0 ? cursorAt(end - 1) : null,
    },
  };
}

function positionOf(cursor: string): number {
  const [, position] = /^cursor:(\d+)$/.exec(Buffer.from(cursor, "base64").toString()) ?? [];
  if (!position)
    throw new FieldError("INVALID_CURSOR_ARGUMENTS", `\`${cursor}\` does not appear to be a valid cursor.`);
  return Number(position);
}
