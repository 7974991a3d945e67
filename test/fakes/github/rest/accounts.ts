import type { Reply } from "../../exchange.ts";
import { restError } from "../errors.ts";
import type { Repo } from "../world/repo.ts";
import { sameName, VIEWER } from "../world/world.ts";
import { type Call, ok, page, type Route } from "./call.ts";
import { describeRepo, describeUser } from "./shapes.ts";

const NO_USER = restError(403, "Resource not accessible by integration");

export const accountRoutes: Route[] = [
  [/^\/user$/, ({ access }) => (access.isInstallation ? NO_USER : ok(describeUser(VIEWER)))],
  [/^\/user\/repos$/, (call) => (call.access.isInstallation ? NO_USER : viewerRepos(call))],
  [/^\/installation\/repositories$/, installationRepos],
  [/^\/users\/([^/]+)$/, owner],
  [/^\/users\/([^/]+)\/repos$/, publicRepos],
  [/^\/orgs\/([^/]+)\/repos$/, organizationRepos],
];

function owner({ world }: Call, name: string): Reply | undefined {
  const found = world.findOwner(name);
  const person = [...world.people].find((login) => sameName(login, name));
  if (found) return ok(describeUser(found.login, found.type));
  return person ? ok(describeUser(person)) : undefined;
}

function installationRepos(call: Call): Reply {
  if (!call.access.isInstallation) return restError(403, "You must authenticate with an installation access token.");
  return page(call, call.access.listable(call.world.repos), describeRepo, "repositories");
}

function viewerRepos(call: Call): Reply {
  const { world, request } = call;
  const ownOnly = [request.query.get("affiliation"), request.query.get("type")].includes("owner");
  return repoPage(call, ownOnly ? world.ownedBy(VIEWER) : world.repos);
}

/** This listing never has private repositories, not even the token owner's. */
function publicRepos(call: Call, name: string): Reply | undefined {
  const repos = call.world.ownedBy(name).filter((repo) => !repo.private);
  return call.world.findOwner(name) && repoPage(call, repos);
}

function organizationRepos(call: Call, name: string): Reply | undefined {
  if (call.world.findOwner(name)?.type !== "Organization") return undefined;
  return repoPage(call, call.world.ownedBy(name));
}

function repoPage(call: Call, repos: Repo[]): Reply {
  const reply = page(call, call.access.listable(repos), describeRepo);
  if (!repos.some((repo) => repo.sso)) return reply;
  return { ...reply, headers: { ...reply.headers, "x-github-sso": "partial-results; organizations=1" } };
}
