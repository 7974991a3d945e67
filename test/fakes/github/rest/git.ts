import type { Reply } from "../../exchange.ts";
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
  [/^\/commits\/(.+)\/check-runs$/, "checks", listCheckRuns],
];

function getBranch(_call: Call, repo: Repo, name: string): Reply | undefined {
  const commit = repo.branches.get(name);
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
  return commit && page(call, commit.checkRuns({ superseded: true }), describeCheckRun, "check_runs");
}

function describeBranch([name, { sha }]: [string, Commit]): object {
  return { name, commit: { sha }, protected: false };
}

function describeStatus({ context, state, url, at }: Status): object {
  return { context, state, target_url: url, description: null, created_at: timestamp(at), updated_at: timestamp(at) };
}

function describeCheckRun({ name, outcome, app, url }: CheckRun): object {
  return { name, ...progress(outcome), html_url: url, details_url: url, app: { slug: app, name: app } };
}
