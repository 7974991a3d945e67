import { json, type Reply, type Request } from "../../exchange.ts";
import type { Access, Permission } from "../access.ts";
import { restError } from "../errors.ts";
import type { Repo } from "../world/repo.ts";
import type { World } from "../world/world.ts";

export interface Call {
  request: Request;
  world: World;
  access: Access;
  /** The API's root URL, and the path below it. */
  base: string;
  path: string;
}

/** The captured parts of the path follow the call. A route that gives nothing is a 404. */
export type Route = [path: RegExp, answer: (call: Call, ...parts: string[]) => Reply | undefined];

/** A route below /repos/owner/name. */
export type RepoRoute = [
  path: RegExp,
  needs: Permission,
  answer: (call: Call, repo: Repo, ...parts: string[]) => Reply | undefined,
];

export const NOT_FOUND = restError(404, "Not Found");

export function ok(value: unknown): Reply {
  return json(200, value);
}

/** One page of a list, with its Link header. With `key`, the page is wrapped beside a `total_count`. */
export function page<Item>(call: Call, items: Item[], describe: (item: Item) => unknown, key?: string): Reply {
  const { query } = call.request;
  const size = Math.min(Number(query.get("per_page") ?? 30), 100);
  const number = Number(query.get("page") ?? 1);
  const shown = items.slice((number - 1) * size, number * size).map(describe);
  const link = linkHeader(call, number, Math.ceil(items.length / size));
  return json(200, key ? { total_count: items.length, [key]: shown } : shown, link ? { link } : {});
}

function linkHeader({ base, path, request }: Call, current: number, last: number): string {
  const targets = {
    ...(current > 1 && { prev: current - 1, first: 1 }),
    ...(current < last && { next: current + 1, last }),
  };
  const links = Object.entries(targets).map(([relation, number]) => {
    const query = new URLSearchParams(request.query);
    query.set("page", String(number));
    return `<${base}${path}?${query}>; rel="${relation}"`;
  });
  return links.join(", ");
}
