import * as z from "zod";
import type { GitHub, Query, QueryResult } from "./client.ts";
import { isFault } from "./faults.ts";
import { parseReply } from "./replies.ts";
import type { Token } from "./tokens.ts";

/** A page that GitHub can always finish. */
export const SMALL_PAGE = 10;

type Tree = QueryResult["data"];

/** Gives the variable that stands for `value`, so that nobody's text becomes part of a query. */
export type Bind = (value: unknown, type?: string) => string;

/** A list in the graph, written once for its first page and for those that follow. */
export interface Connection<Node> {
  /** The type that has it. */
  on: string;
  field: string;
  parameters?(bind: Bind): string;
  selection: string;
  page: z.ZodType<Page<Node>>;
}

export interface Page<Node> {
  nodes: Node[];
  /** How many nodes the whole list has. */
  total: number;
  next: string | null;
  /** A node came as null, or the way to the next page is missing. */
  hasHoles: boolean;
}

export function pageOf<Node>(node: z.ZodType<Node>): z.ZodType<Page<Node>> {
  const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
  const page = z.object({ totalCount: z.number(), nodes: z.array(node.nullable()), pageInfo });
  return page.transform(({ totalCount, nodes, pageInfo }) => ({
    total: totalCount,
    nodes: nodes.filter((each) => each !== null),
    next: pageInfo.hasNextPage ? pageInfo.endCursor : null,
    hasHoles: nodes.includes(null) || (pageInfo.hasNextPage && !pageInfo.endCursor),
  }));
}

export function buildQuery(write: (bind: Bind) => string): Query {
  const variables: Query["variables"] = {};
  const declarations: string[] = [];
  const body = write((value, type = "String!") => {
    const name = `v${declarations.length}`;
    variables[name] = value;
    declarations.push(`$${name}: ${type}`);
    return `$${name}`;
  });
  // Pulses keep to a budget of points, which the quota that is left cannot tell: agents spend from it too.
  return { query: `query(${declarations.join(", ")}) { ${body} rateLimit { cost } }`.replace(/\s+/g, " "), variables };
}

export function select(connection: Connection<unknown>, bind: Bind, size: number, after?: string): string {
  const parameters = [`first: ${size}`, after && `after: ${bind(after)}`, connection.parameters?.(bind)];
  return `${connection.field}(${parameters.filter(Boolean).join(", ")}) {
    totalCount pageInfo { hasNextPage endCursor } nodes { ${connection.selection} }
  }`;
}

/** Asks about nodes that belong to one owner. */
export class Graph {
  private readonly holes = new Set<string>();

  constructor(
    private readonly github: GitHub,
    private readonly owner: string,
  ) {}

  /** The login of the token's user, or null for an installation token. Ask after the overview, which brings it. */
  viewer(): Promise<string | null> {
    return this.github.viewer(this.owner);
  }

  token(): Promise<Token> {
    return this.github.tokenFor(this.owner);
  }

  /** Throws unless the answer is whole. */
  async ask<T>(query: Query, schema: z.ZodType<T>, { divisible = false } = {}): Promise<T> {
    const result = await this.github.query(this.owner, query, { divisible });
    ensureWhole(result);
    return parseReply(schema, result.data);
  }

  /** The nodes with these ids, `perQuery` at a time. One that GitHub does not give is left out. */
  async nodes<T>(ids: string[], selection: string, node: z.ZodType<T>, perQuery = 100): Promise<T[]> {
    if (ids.length === 0) return [];
    const schema = z.object({ nodes: z.array(node.nullable()) });
    const batches = Array.from({ length: Math.ceil(ids.length / perQuery) }, (_, index) => {
      const batch = ids.slice(index * perQuery, (index + 1) * perQuery);
      const query = buildQuery((bind) => `nodes(ids: ${bind(batch, "[ID!]!")}) { ${selection} }`);
      return this.ask(query, schema);
    });
    return (await Promise.all(batches)).flatMap(({ nodes }) => nodes.filter((each) => each !== null));
  }

  /** The nodes of `first` and of every page after it. Without `first` it starts at the beginning. Null is an empty list. */
  async follow<Node>(id: string, connection: Connection<Node>, first?: Page<Node> | null): Promise<Node[]> {
    if (first === null) return [];
    let size = 100;
    let page = first ?? (await this.page(id, connection, size));
    const pages = [page];
    while (page.next) {
      try {
        page = await this.page(id, connection, size, page.next);
        pages.push(page);
      } catch (error) {
        if (!isFault(error, "too-heavy") || size <= SMALL_PAGE) throw error;
        size = SMALL_PAGE;
      }
    }
    const nodes = pages.flatMap((each) => each.nodes);
    this.noteHoles(connection, pages, nodes.length);
    return nodes;
  }

  /** The smallest total counts, since a list can shrink between its pages. */
  noteHoles({ on, field }: Connection<unknown>, pages: Page<unknown>[], found: number): void {
    const isShort = pages.every(({ total }) => found < total);
    if (isShort || pages.some(({ hasHoles }) => hasHoles)) this.holes.add(`${on}.${field}`);
  }

  /** Whether any list of this kind has come incomplete. */
  hasHoles({ on, field }: Pick<Connection<unknown>, "on" | "field">): boolean {
    return this.holes.has(`${on}.${field}`);
  }

  async page<Node>(id: string, connection: Connection<Node>, size: number, after?: string) {
    const query = buildQuery((bind) => {
      const page = select(connection, bind, size, after);
      return `node(id: ${bind(id, "ID!")}) { ... on ${connection.on} { page: ${page} } }`;
    });
    const schema = z.object({ node: z.object({ page: connection.page }) });
    const { node } = await this.ask(query, schema, { divisible: after !== undefined && size > SMALL_PAGE });
    return node.page;
  }
}

/** Throws for an error at or below `alias`, unless the answer is of use without that part. */
export function ensureWhole({ data, errors }: QueryResult, alias?: string): void {
  for (const { path, error } of errors) {
    if (alias !== undefined && path[0] !== alias) continue;
    // A token may be unable to see a private fork, or a team whose review was asked for.
    if (path.includes("requestedReviewer") || path.includes("headRepository")) continue;
    // Whoever asks by id looks out for null.
    if (path[0] === "nodes" && isFault(error, "not-found")) continue;
    // A refused rollup comes as null, which would read as a commit without checks.
    const commit = path.at(-1) === "statusCheckRollup" ? objectAt(data, path.slice(0, -1)) : undefined;
    if (!commit) throw error;
    commit.statusCheckRollup = { state: "UNKNOWN" };
  }
}

function objectAt(data: Tree, path: (string | number)[]): Tree | undefined {
  return path.reduce<Tree | undefined>((parent, step) => parent?.[step] as Tree | undefined, data);
}
