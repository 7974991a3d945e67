import { createHash } from "node:crypto";
import type { Reply } from "../../exchange.ts";
import { MESSAGES, restError } from "../errors.ts";
import type { Repo } from "../world/repo.ts";
import { sameName } from "../world/world.ts";
import { accountRoutes } from "./accounts.ts";
import { actionsRoutes } from "./actions.ts";
import { type Call, NOT_FOUND, ok } from "./call.ts";
import { gitRoutes } from "./git.ts";
import { issueRoutes } from "./issues.ts";
import { logRoutes } from "./logs.ts";

const REPO_ROUTES = [...actionsRoutes, ...gitRoutes, ...issueRoutes, ...logRoutes];

export function answerRest(call: Call): Reply & { cost: number } {
  const { access, request } = call;
  if (call.path === "/rate_limit") {
    const resources = { core: access.rest.describe(), graphql: access.graphql.describe() };
    return { ...ok({ resources, rate: resources.core }), cost: 0 };
  }
  if (access.rest.remaining === 0) return { ...restError(403, MESSAGES.quota), cost: 0 };

  const reply = route(call) ?? NOT_FOUND;
  if (reply.status !== 200) return { ...reply, cost: 1 };
  const etag = `W/"${createHash("sha1").update(access.token).update(String(reply.body)).digest("hex")}"`;
  if (request.headers["if-none-match"] === etag) return { status: 304, headers: { etag }, cost: 0 };
  return { ...reply, headers: { ...reply.headers, etag }, cost: 1 };
}

function route(call: Call): Reply | undefined {
  const [, name, id, below = ""] = /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(\/.*)?$/.exec(call.path) ?? [];
  if (name || id) {
    const repo = name ? call.world.find(name) : call.world.repos.find((other) => other.id === Number(id));
    if (!repo || !call.access.sees(repo)) return undefined;
    return name && !sameName(name, repo.fullName) ? moved(call, repo, below) : routeInRepo(call, repo, below);
  }
  const found = accountRoutes.find(([pattern]) => pattern.test(call.path));
  return found?.[1](call, ...captures(found[0], call.path));
}

function routeInRepo(call: Call, repo: Repo, path: string): Reply | undefined {
  if (repo.sso) {
    return restError(403, MESSAGES.sso, { "x-github-sso": `required; url=https://github.com/orgs/${repo.owner}/sso` });
  }
  const found = REPO_ROUTES.find(([pattern]) => pattern.test(path));
  if (!found) return undefined;
  const [pattern, needs, answer] = found;
  if (!call.access.can(needs)) return restError(403, MESSAGES.rights);
  return answer(call, repo, ...captures(pattern, path));
}

function moved({ base, request }: Call, repo: Repo, below: string): Reply {
  const query = request.url.slice(request.path.length);
  return restError(301, "Moved Permanently", { location: `${base}/repositories/${repo.id}${below}${query}` });
}

function captures(pattern: RegExp, path: string): string[] {
  return (pattern.exec(path) ?? []).slice(1).map(decodeURIComponent);
}
