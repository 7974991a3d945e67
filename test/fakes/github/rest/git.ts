import type { Reply } from "../../exchange.ts";
import { restError } from "../errors.ts";
import type { CheckRun, Commit, Status } from "../world/commit.ts";
import type { Repo } from "../world/repo.ts";
import { progress } from "../world/run.ts";
import { timestamp } from "../world/world.ts";
import { type Call, ok, page, type RepoRoute } from "./call.ts";
import { describeRepo } from "./shapes.ts";

export const gitRoutes: RepoRoute[] = [
  [/^$/, "metadata", (_call, repo) => ok(describeRepo(repo))],
  [/^\/branches$/, "contents", (call, repo) => page(call, [...repo.branches], describeBranch)],
  [/^\/branches\/(.+)$/, "contents", getBranch],
  [/^\/git\/ref\/(.+)$/, "contents", getRef],
  [/^\/git\/matching-refs\/(.*)$/, "contents", (_call, repo, prefix) => ok(refsStartingWith(repo, prefix))],
  [/^\/commits\/(.+)\/status$/, "statuses", getCombinedStatus],
  [/^\/commits\/(.+)\/statuses$/, "statuses", listStatuses],
  [/^\/compare\/(.+)\.\.\.(.+)$/, "contents", compare],
  [/^\/commits\/(.+)\/check-runs$/, "checks", listCheckRuns],
];

function getBranch({ base }: Call, repo: Repo, name: string): Reply | undefined {
  const commit = repo.branches.get(name);
  const renamed = repo.renamedBranches.get(name);
  if (!commit && renamed) {
    return restError(301, "Moved Permanently", { location: `${base}/repositories/${repo.id}/branches/${renamed}` });
  }
  return commit && ok(describeBranch([name, commit]));
}

function getRef(_call: Call, repo: Repo, name: string): Reply | undefined {
  const found = refsStartingWith(repo, name).find(({ ref }) => ref === `refs/${name}`);
  return found && ok(found);
}

function refsStartingWith(repo: Repo, prefix: string): { ref: string }[] {
  return Object.entries({ heads: repo.branches, tags: repo.tags })
    .flatMap(([kind, refs]) =>
      [...refs].map(([name, { sha }]) => ({ ref: `refs/${kind}/${name}`, object: { type: "commit", sha } })),
    )
    .filter(({ ref }) => ref.startsWith(`refs/${prefix}`));
}

function getCombinedStatus(_call: Call, repo: Repo, ref: string): Reply | undefined {
  const commit = repo.findCommit(ref);
  if (!commit) return undefined;
  const statuses = [...commit.statuses.values()].map(describeStatus);
  const state = (commit.statusState() ?? "pending").toLowerCase().replace("error", "failure");
  return ok({ state, sha: commit.sha, total_count: statuses.length, statuses });
}

function listCheckRuns(call: Call, repo: Repo, ref: string): Reply | undefined {
  const commit = repo.findCommit(ref);
  if (!commit) return undefined;
  const replaced = call.request.query.get("filter") === "all" ? commit.otherAppsChecks : [];
  return page(
    call,
    [...new Set([...commit.checkRuns({ superseded: true }), ...replaced])],
    describeCheckRun,
    "check_runs",
  );
}

function listStatuses(call: Call, repo: Repo, ref: string): Reply | undefined {
  const commit = repo.findCommit(ref);
  return commit && page(call, commit.everyStatus.toReversed(), describeStatus);
}

function compare(_call: Call, repo: Repo, base: string, head: string): Reply | undefined {
  const commits = [];
  for (let commit = repo.findCommit(head); commit && commit.sha !== base; commit = commit.parent) {
    commits.unshift({ sha: commit.sha });
  }
  return repo.findCommit(base) && ok({ total_commits: commits.length, commits });
}

function describeBranch([name, { sha }]: [string, Commit]): object {
  return { name, commit: { sha }, protected: false };
}

function describeStatus({ context, state, url, at }: Status): object {
  return { context, state, target_url: url, description: null, created_at: timestamp(at), updated_at: timestamp(at) };
}

function describeCheckRun({ name, outcome, app, url, at }: CheckRun): object {
  const completed_at = progress(outcome).conclusion && timestamp(at);
  return { name, ...progress(outcome), completed_at, html_url: url, details_url: url, app: { slug: app, name: app } };
}
