import type { Commit } from "../world/commit.ts";
import type { Issue } from "../world/issue.ts";
import type { Repo } from "../world/repo.ts";
import { commitNode } from "./commit.ts";
import { type Context, connection, FieldError, type Node, need, type Paging } from "./context.ts";
import { issueOrPullNode } from "./pulls.ts";

interface IssueFilter extends Paging {
  states?: string[];
  labels?: string[];
  headRefName?: string;
  filterBy?: { states?: string[]; labels?: string[] };
  orderBy?: { field: string; direction: string };
}

export function repositoryNode(context: Context, repo: Repo): Node {
  context.repos.add(repo.id);
  const numbered =
    (items: Issue[]) =>
    ({ number }: { number: number }) =>
      findNumbered(context, items, number);
  return {
    __typename: "Repository",
    id: `Repository_${repo.id}`,
    databaseId: repo.id,
    name: repo.name,
    nameWithOwner: repo.fullName,
    url: repo.url,
    owner: () => ({ __typename: context.world.findOwner(repo.owner)?.type, login: repo.owner }),
    isArchived: repo.archived,
    isFork: repo.fork,
    isPrivate: repo.private,
    isEmpty: repo.empty,
    hasIssuesEnabled: repo.hasIssues,
    ...gitFields(context, repo),
    ...listFields(context, repo),
    pullRequest: numbered(repo.pulls),
    issue: numbered(repo.issues),
    issueOrPullRequest: numbered([...repo.issues, ...repo.pulls]),
    labels: (filter: Paging & { query?: string }) =>
      connection(labelsOf(repo, filter.query), filter, (name) => ({ name, ...listFields(context, repo, [name]) })),
  };
}

function gitFields(context: Context, repo: Repo): Node {
  function find(expression: string): Commit | undefined {
    need(context, "contents");
    return repo.findCommit(expression);
  }
  function refNode(qualifiedName: string): Node | null {
    const commit = find(qualifiedName);
    const [, prefix = "refs/heads/", name] = /^(refs\/\w+\/)?(.*)/.exec(qualifiedName) ?? [];
    return commit ? { name, prefix, target: () => commitNode(context, commit) } : null;
  }
  return {
    defaultBranchRef: () => refNode(`refs/heads/${repo.defaultBranch}`),
    ref: ({ qualifiedName }: { qualifiedName: string }) => refNode(qualifiedName),
    refs: (filter: Paging & { refPrefix: string; query?: string }) => {
      const names = [...(filter.refPrefix === "refs/tags/" ? repo.tags : repo.branches).keys()];
      const wanted = names.filter((name) => contains(name, filter.query)).sort();
      return connection(wanted, filter, (name) => refNode(filter.refPrefix + name));
    },
    object: ({ oid, expression }: { oid?: string; expression?: string }) => {
      const commit = find(oid ?? expression ?? "");
      return commit ? commitNode(context, commit) : null;
    },
  };
}

function listFields(context: Context, repo: Repo, labels?: string[]): Node {
  const list = (items: Issue[], filter: IssueFilter) =>
    connection(
      select(items, { labels, ...filter, ...filter.filterBy }),
      filter,
      (item) => issueOrPullNode(context, item),
      select(items, { orderBy: filter.orderBy }),
    );
  return {
    pullRequests: (filter: IssueFilter) => {
      need(context, "pulls");
      const pulls = repo.pulls.filter(({ branch }) => branch === (filter.headRefName ?? branch));
      return list(pulls, filter);
    },
    issues: (filter: IssueFilter) => {
      need(context, "issues");
      return list(repo.issues, filter);
    },
  };
}

/** Oldest first unless ordered. An item needs any one of the labels, in its exact letter case (cli/cli#1819). */
function select(items: Issue[], { states, labels, orderBy }: IssueFilter): Issue[] {
  const time = (item: Issue) => (orderBy?.field === "UPDATED_AT" ? item.updatedAt : item.createdAt);
  const selected = items
    .filter((item) => !states || states.includes(item.state))
    .filter((item) => !labels || labels.some((wanted) => [...item.labels, ...item.formerLabels].includes(wanted)))
    .sort((one, other) => time(one) - time(other));
  return orderBy?.direction === "DESC" ? selected.reverse() : selected;
}

function findNumbered(context: Context, items: Issue[], number: number): Node {
  const item = items.find((each) => each.number === number);
  if (item) return issueOrPullNode(context, item);
  throw new FieldError("NOT_FOUND", `Could not resolve to an issue or pull request with the number of ${number}.`);
}

function labelsOf(repo: Repo, query?: string): string[] {
  const labels = new Set([...repo.issues, ...repo.pulls].flatMap((item) => item.labels));
  return [...labels].filter((label) => contains(label, query));
}

function contains(name: string, query?: string): boolean {
  return name.toLowerCase().includes(query?.toLowerCase() ?? "");
}
