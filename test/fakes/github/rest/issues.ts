import type { Reply } from "../../exchange.ts";
import type { Issue } from "../world/issue.ts";
import { Pull } from "../world/pull.ts";
import type { Repo } from "../world/repo.ts";
import { sameName, timestamp } from "../world/world.ts";
import { type Call, ok, page, type RepoRoute } from "./call.ts";
import { describeSource, describeUser } from "./shapes.ts";

export const issueRoutes: RepoRoute[] = [
  [/^\/pulls$/, "pulls", listPulls],
  [/^\/pulls\/(\d+)$/, "pulls", getPull],
  [/^\/pulls\/(\d+)\/comments$/, "pulls", listReviewComments],
  [/^\/issues$/, "issues", listIssues],
  [/^\/issues\/(\d+)$/, "issues", getIssue],
];

/** Newest first. */
function inWantedState<Item extends Issue>({ request }: Call, items: Item[]): Item[] {
  const wanted = request.query.get("state") ?? "open";
  return items.filter((item) => wanted === "all" || stateOf(item) === wanted).sort((one, other) => other.id - one.id);
}

/** `head` is `owner:branch`. */
function listPulls(call: Call, repo: Repo): Reply {
  const head = call.request.query.get("head");
  const headOf = ({ fork = repo.fullName, branch }: Pull) => `${fork?.split("/")[0]}:${branch}`;
  const pulls = inWantedState(call, repo.pulls).filter((pull) => head === null || sameName(head, headOf(pull)));
  return page(call, pulls, describePull);
}

/** Pull requests are issues here, and an item must have every one of the labels. */
function listIssues(call: Call, repo: Repo): Reply {
  const wanted = call.request.query.get("labels")?.split(",") ?? [];
  const items = inWantedState(call, [...repo.issues, ...repo.pulls]).filter(({ labels }) =>
    wanted.every((name) => labels.some((label) => sameName(label, name))),
  );
  return page(call, items, describeIssue);
}

function getIssue(_call: Call, repo: Repo, number: string): Reply | undefined {
  const item = repo.findIssueOrPull(Number(number));
  return item && ok(describeIssue(item));
}

function getPull(_call: Call, repo: Repo, number: string): Reply | undefined {
  const item = repo.findIssueOrPull(Number(number));
  return item instanceof Pull ? ok(describePull(item)) : undefined;
}

function listReviewComments(call: Call, repo: Repo, number: string): Reply | undefined {
  const item = repo.findIssueOrPull(Number(number));
  if (!(item instanceof Pull)) return undefined;
  const submitted = item.threads.flatMap(({ comments }) => comments).filter(({ pending }) => !pending);
  return page(call, submitted, ({ id, author, body }) => ({ id, user: describeUser(author), body }));
}

function stateOf({ state }: Issue): string {
  return state === "OPEN" ? "open" : "closed";
}

function describeIssue(item: Issue): object {
  return {
    id: item.id,
    number: item.number,
    title: item.title,
    state: stateOf(item),
    html_url: item.url,
    // REST knows Copilot by another login than GraphQL does.
    user: item.author === "copilot-swe-agent[bot]" ? describeUser("Copilot", "Bot") : describeUser(item.author),
    author_association: item.association,
    labels: item.labels.map((name) => ({ name })),
    created_at: timestamp(item.createdAt),
    updated_at: timestamp(item.updatedAt),
    ...(item instanceof Pull && { draft: item.draft, pull_request: { html_url: item.url } }),
  };
}

function describePull(pull: Pull): object {
  const { repo, fork = repo.fullName } = pull;
  return {
    ...describeIssue(pull),
    pull_request: undefined,
    merged_at: pull.mergedAt && timestamp(pull.mergedAt),
    head: { ref: pull.branch, sha: pull.head.sha, repo: describeSource(repo, fork) },
    base: { ref: repo.defaultBranch, repo: describeSource(repo, repo.fullName) },
  };
}
