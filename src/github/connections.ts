import * as z from "zod";
import { type Connection, pageOf, select } from "./graph.ts";
import { AUTHOR, author } from "./people.ts";
import { timestamp } from "./replies.ts";
import type { Branch, Head } from "./repository.ts";

const ROLLUPS: Record<string, Head["rollup"]> = { SUCCESS: "green", FAILURE: "red", ERROR: "red", UNKNOWN: "unknown" };

// `state` alone: with `contexts` it counts superseded runs, and fine-grained tokens are refused.
const COMMIT = "oid statusCheckRollup { state }";
export const BRANCH = `name target { ... on Commit { ${COMMIT} } }`;

const commit = z.object({ oid: z.string(), statusCheckRollup: z.object({ state: z.string() }).nullable() });
const datedCommit = commit.extend({ committedDate: timestamp });

export function headOf({ oid, statusCheckRollup }: z.output<typeof commit>): Head {
  return { sha: oid, rollup: statusCheckRollup ? (ROLLUPS[statusCheckRollup.state] ?? "pending") : "none" };
}

export const branch = z
  .object({ name: z.string(), target: commit })
  .transform(({ name, target }): Branch => ({ name, head: headOf(target) }));

export const login = z
  .object({ login: z.string().optional() })
  .nullable()
  .transform((actor) => actor?.login ?? null);

const named = z.object({ name: z.string() }).transform(({ name }) => name);

function withoutParameters(connection: Connection<unknown>): string {
  return select(connection, String, 100);
}

export const threads = {
  on: "PullRequest",
  field: "reviewThreads",
  selection: "id isResolved",
  page: pageOf(z.object({ id: z.string(), isResolved: z.boolean() })),
};

export const opinions = {
  on: "PullRequest",
  field: "latestOpinionatedReviews",
  selection: "id state url submittedAt author { login }",
  page: pageOf(
    z.object({ id: z.string(), state: z.string(), url: z.string(), submittedAt: timestamp.nullable(), author: login }),
  ),
};

export const pullLabels = { on: "PullRequest", field: "labels", selection: "name", page: pageOf(named) };
export const issueLabels = { ...pullLabels, on: "Issue" };

export const reviewRequests = {
  on: "PullRequest",
  field: "reviewRequests",
  // A team's fields would need the read:org scope.
  selection: "requestedReviewer { ... on User { login } ... on Bot { login } }",
  page: pageOf(z.object({ requestedReviewer: login })),
};

const pullNode = z.object({
  id: z.string(),
  number: z.number(),
  title: z.string(),
  url: z.string(),
  author,
  authorAssociation: z.string(),
  isDraft: z.boolean(),
  createdAt: timestamp,
  updatedAt: timestamp,
  baseRefName: z.string(),
  baseRef: z.object({ target: z.object({ oid: z.string(), committedDate: timestamp }) }).nullable(),
  reviewDecision: z.string().nullable(),
  reviews: z.object({ totalCount: z.number() }).nullable(),
  headRefName: z.string(),
  headRefOid: z.string(),
  isCrossRepository: z.boolean(),
  headRepository: z.object({ nameWithOwner: z.string() }).nullable(),
  commits: z.object({ nodes: z.array(z.object({ commit: datedCommit }).nullable()) }),
  labels: pullLabels.page.nullable(),
  reviewThreads: threads.page,
  latestOpinionatedReviews: opinions.page.nullable(),
  reviewRequests: reviewRequests.page.nullable(),
});

export type PullNode = z.output<typeof pullNode>;

export const openPulls: Connection<PullNode> = {
  on: "Repository",
  field: "pullRequests",
  parameters: () => "states: OPEN",
  selection: `id number title url ${AUTHOR} authorAssociation isDraft createdAt updatedAt
    baseRefName baseRef { target { ... on Commit { oid committedDate } } }
    reviewDecision reviews(first: 1, states: COMMENTED) { totalCount }
    headRefName headRefOid isCrossRepository headRepository { nameWithOwner }
    commits(last: 1) { nodes { commit { ${COMMIT} committedDate } } }
    ${[pullLabels, threads, opinions, reviewRequests].map(withoutParameters).join(" ")}`,
  page: pageOf(pullNode),
};

const issueNode = z.object({
  id: z.string(),
  labels: issueLabels.page.nullable(),
  number: z.number(),
  title: z.string(),
  url: z.string(),
  author,
  authorAssociation: z.string(),
});

export type Issue = z.output<typeof issueNode>;

export const pages = { branches: pageOf(branch), labels: pullLabels.page, issues: pageOf(issueNode) };

export function branchesContaining(text: string): Connection<Branch> {
  return {
    on: "Repository",
    field: "refs",
    parameters: (bind) => `refPrefix: "refs/heads/"${text ? `, query: ${bind(text)}` : ""}`,
    selection: BRANCH,
    page: pages.branches,
  };
}

/** The search is loose: it finds the label in any letter case, among others. */
export function labelsLike(name: string): Connection<string> {
  return { ...pullLabels, on: "Repository", parameters: (bind) => `query: ${bind(name)}` };
}

/** `label` must be spelled as the repository spells it. */
export function issuesLabelled(label: string): Connection<Issue> {
  return {
    on: "Repository",
    field: "issues",
    parameters: (bind) => `states: OPEN, labels: [${bind(label)}]`,
    selection: `id number title url ${AUTHOR} authorAssociation ${withoutParameters(issueLabels)}`,
    page: pages.issues,
  };
}
