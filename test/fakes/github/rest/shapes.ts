import type { Author } from "../world/issue.ts";
import type { Repo } from "../world/repo.ts";

const API = "https://api.github.com";

// The product reads none of these links. They give replies their real weight.
const USER_LINKS = "avatar followers following gists starred subscriptions organizations repos events received_events";
const REPO_LINKS = `forks keys collaborators teams hooks issue_events events assignees branches tags blobs git_tags
  git_refs trees statuses languages stargazers contributors subscribers subscription commits git_commits comments
  issue_comment contents compare merges archive downloads issues pulls milestones notifications labels releases
  deployments`;

export function linksBelow(url: string, names: string): Record<string, string> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [`${name}_url`, `${url}/${name}{/name}{?page,per_page}`]));
}

export function apiUrl(repo: Repo): string {
  return `${API}/repos/${repo.fullName}`;
}

export function describeUser(login: Author, type = login?.endsWith("[bot]") ? "Bot" : "User"): object | null {
  if (login === null) return null;
  const url = `${API}/users/${login}`;
  return { login, id: 1, type, url, html_url: `https://github.com/${login}`, ...linksBelow(url, USER_LINKS) };
}

/** As a repository appears inside another object. */
export function describeRepoBriefly(repo: Repo): object {
  return {
    id: repo.id,
    node_id: `Repository_${repo.id}`,
    name: repo.name,
    full_name: repo.fullName,
    private: repo.private,
    fork: repo.fork,
    owner: describeUser(repo.owner, repo.world.users.has(repo.owner) ? "User" : "Organization"),
    html_url: repo.url,
    url: apiUrl(repo),
    ...linksBelow(apiUrl(repo), REPO_LINKS),
  };
}

export function describeRepo(repo: Repo): object {
  return {
    ...describeRepoBriefly(repo),
    default_branch: repo.defaultBranch,
    archived: repo.archived,
    disabled: false,
    has_issues: repo.hasIssues,
    permissions: { admin: false, push: true, pull: true },
  };
}

/** Where a run's or pull request's commit came from: this repository, a fork, or a deleted fork. */
export function describeSource(repo: Repo, fullName: string | null, brief = describeRepoBriefly(repo)): object | null {
  if (fullName === null) return null;
  if (fullName === repo.fullName) return brief;
  return { ...brief, id: repo.id + 1_000_000, full_name: fullName, fork: true };
}
