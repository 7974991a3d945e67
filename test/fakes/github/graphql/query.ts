import { SECOND } from "../../clock.ts";
import { MESSAGES } from "../errors.ts";
import type { Repo } from "../world/repo.ts";
import { timestamp, VIEWER } from "../world/world.ts";
import { type Context, connection, FieldError, type Node, type Paging } from "./context.ts";
import { issueOrPullNode, reviewNode, threadNode } from "./pulls.ts";
import { repositoryNode } from "./repository.ts";

interface RepositoryFilter extends Paging {
  isArchived?: boolean;
  isFork?: boolean;
  ownerAffiliations: string[];
}

export function queryNode(context: Context): Node {
  return {
    viewer: () => (context.access.isInstallation ? { login: "app[bot]" } : ownerNode(context, VIEWER)),
    repositoryOwner: ({ login }: { login: string }) => ownerNode(context, login),
    repository: ({ owner, name }: { owner: string; name: string }) => findRepository(context, `${owner}/${name}`),
    node: ({ id }: { id: string }) => findNode(context, id),
    nodes: ({ ids }: { ids: string[] }) => ids.map((id) => findNode(context, id)),
    rateLimit: () => rateLimitNode(context),
  };
}

function findRepository(context: Context, fullName: string): Node | Error {
  const repo = context.world.find(fullName);
  if (!repo || !context.access.sees(repo)) {
    return new FieldError("NOT_FOUND", `Could not resolve to a Repository with the name '${fullName}'.`);
  }
  return repo.sso ? new FieldError("FORBIDDEN", MESSAGES.sso) : repositoryNode(context, repo);
}

/** Node ids are the type and the world's id: `PullRequest_1004`. */
function findNode(context: Context, nodeId: string): Node | Error {
  const id = Number(nodeId.split("_")[1]);
  for (const repo of context.access.listable(context.world.repos)) {
    const node = findNodeIn(context, repo, id);
    if (node?.id === nodeId) return node;
  }
  return new FieldError("NOT_FOUND", `Could not resolve to a node with the global id of '${nodeId}'.`);
}

function findNodeIn(context: Context, repo: Repo, id: number): Node | undefined {
  if (repo.id === id) return repositoryNode(context, repo);
  const item = [...repo.pulls, ...repo.issues].find((each) => each.id === id);
  if (item) return issueOrPullNode(context, item);
  for (const pull of repo.pulls) {
    const thread = pull.threads.find((each) => each.id === id);
    if (thread) return threadNode(context, pull, thread);
    const review = pull.reviews.find((each) => each.id === id);
    if (review) return reviewNode(pull, review);
  }
  return undefined;
}

function ownerNode(context: Context, name: string): Node | null {
  const owner = context.world.findOwner(name);
  if (!owner) return null;
  const repositories = (filter: RepositoryFilter) =>
    connection(reposOf(context, owner.login, filter), filter, (repo) => repositoryNode(context, repo));
  return { __typename: owner.type, login: owner.login, repositories };
}

function reposOf({ world, access }: Context, login: string, filter: RepositoryFilter): Repo[] {
  const withOrganizations = login === VIEWER && filter.ownerAffiliations.includes("ORGANIZATION_MEMBER");
  return access
    .listable(withOrganizations ? world.repos : world.ownedBy(login))
    .filter(({ archived, fork }) => archived === (filter.isArchived ?? archived) && fork === (filter.isFork ?? fork));
}

function rateLimitNode({ access, cost }: Context): Node {
  const { limit, remaining, used, reset } = access.graphql.describe();
  return { cost, limit, remaining: remaining - cost, used: used + cost, resetAt: timestamp(reset * SECOND) };
}
