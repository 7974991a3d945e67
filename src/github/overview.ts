import * as z from "zod";
import type { Cause } from "../ledger/types.ts";
import type { GitHub, QueryResult } from "./client.ts";
import * as connections from "./connections.ts";
import { causeOf, faults, isFault } from "./faults.ts";
import { type Bind, buildQuery, ensureWhole, Graph, SMALL_PAGE, select } from "./graph.ts";
import { ownerOf, sameName } from "./names.ts";
import { isTrusted } from "./people.ts";
import { parseReply } from "./replies.ts";
import { DELETED_FORK, isAuthor, type Layout, type Pull } from "./repository.ts";

const LARGE_PAGE = 50;
const ROOM_FOR_NEW_PULLS = 4;

/** What to ask of every repository. */
interface Interests {
  /** Branches whose names contain one of these are listed. */
  branches: string[];
  labels: string[];
}

/** What the last overview of a repository showed, by which the next is asked for in one go. */
export interface Hints {
  pulls?: number;
  labels?: string[];
}

export interface Subject {
  name: string;
  hints: Hints;
}

interface ChangeRequest {
  id: string;
  author: string | null;
  url: string;
  at: number | null;
}

export interface ReviewedPull extends Pull {
  unresolvedThreads: string[];
  changeRequests: ChangeRequest[];
  /** Those whose review is asked for. */
  awaited: string[];
}

export interface Overview {
  layout: Layout;
  pulls: ReviewedPull[];
  /** Open issues that have one of the labels. */
  issues: (connections.Issue & { label: string })[];
  /** Why the pull requests, their reviews or the issues are not all there. */
  gaps: Record<"pulls" | "feedback" | "issues", Cause | null>;
}

const repositoryNode = z.looseObject({
  id: z.string(),
  databaseId: z.number(),
  url: z.string(),
  defaultBranchRef: connections.branch.nullable(),
  pullRequests: connections.openPulls.page,
});

type RepositoryNode = z.output<typeof repositoryNode>;

/** Points are charged for the size of a page, not for what is on it. */
export function firstPageSize({ pulls = SMALL_PAGE - ROOM_FOR_NEW_PULLS }: Hints): number {
  return Math.min(pulls + ROOM_FOR_NEW_PULLS, LARGE_PAGE);
}

/** Sends one query about `subjects`, which share a token. The result gives each one's overview, and updates its hints. */
export function askOverviews(github: GitHub, subjects: Subject[], interests: Interests) {
  const ask = (batch: Subject[], wanted: Interests, pageSize: (hints: Hints) => number, divisible: boolean) => {
    const query = buildQuery((bind) => {
      const repos = batch.map((each, index) => `r${index}: ${selectRepo(each, wanted, pageSize(each.hints), bind)}`);
      return `viewer { login } ${repos.join(" ")}`;
    });
    return github.query(ownerOf(batch[0]?.name ?? ""), query, { divisible });
  };
  const together = ask(subjects, interests, firstPageSize, true);

  return async (subject: Subject): Promise<Overview> => {
    const graph = new Graph(github, ownerOf(subject.name));
    const askAlone = async (wanted: Interests) => nodeAt(await ask([subject], wanted, () => SMALL_PAGE, false), "r0");
    try {
      const node = await together
        .then((result) => nodeAt(result, `r${subjects.indexOf(subject)}`))
        .catch((error) => (isFault(error, "too-heavy") ? askAlone(interests) : Promise.reject(error)));
      return await complete(graph, node, subject.hints, interests);
    } catch (error) {
      if (!isFault(error, "forbidden") || interests.labels.length === 0) throw error;
      // Asking for issues without that right loses the whole repository.
      const withoutIssues = { ...interests, labels: [] };
      const overview = await complete(graph, await askAlone(withoutIssues), subject.hints, withoutIssues);
      return { ...overview, gaps: { ...overview.gaps, issues: causeOf(error) } };
    }
  };
}

function selectRepo({ name, hints }: Subject, interests: Interests, pageSize: number, bind: Bind): string {
  const [owner, repo] = name.split("/");
  const branches = interests.branches.map(
    (text, index) => `branches${index}: ${select(connections.branchesContaining(text), bind, 100)}`,
  );
  const issues = interests.labels.map(
    (label, index) => `labels${index}: ${select(connections.labelsLike(label), bind, 100)}
      issues${index}: ${select(connections.issuesLabelled(spelling(label, hints.labels)), bind, 100)}`,
  );
  return `repository(owner: ${bind(owner)}, name: ${bind(repo)}) {
    id databaseId url defaultBranchRef { ${connections.BRANCH} }
    ${select(connections.openPulls, bind, pageSize)} ${branches.join(" ")} ${issues.join(" ")}
  }`;
}

function nodeAt(result: QueryResult, alias: string): RepositoryNode {
  ensureWhole(result, alias);
  return parseReply(repositoryNode, result.data[alias]);
}

/** Reads whatever did not fit on a first page. */
async function complete(graph: Graph, node: RepositoryNode, hints: Hints, interests: Interests): Promise<Overview> {
  const [pulls, branches, labelled] = await Promise.all([
    graph
      .follow(node.id, connections.openPulls, node.pullRequests, LARGE_PAGE)
      .then((nodes) => Promise.all(nodes.map((pull) => completePull(graph, pull)))),
    Promise.all(interests.branches.map((text, index) => completeBranches(graph, node, text, index))),
    Promise.all(
      interests.labels.map((label, index) => completeIssues(graph, node, spelling(label, hints.labels), index)),
    ),
  ]);
  const gapIn = (...fields: string[]) =>
    fields.some((field) => graph.holes.has(field)) ? faults.partial().fault : null;
  if (gapIn("refs")) throw faults.partial();
  hints.pulls = pulls.length;
  hints.labels = labelled.map(({ label }) => label);
  const { databaseId: id, url, defaultBranchRef } = node;
  const byName = new Map([defaultBranchRef ?? [], ...branches].flat().map((branch) => [branch.name, branch]));
  return {
    layout: { id, url, defaultBranch: defaultBranchRef?.name ?? null, branches: [...byName.values()] },
    pulls,
    issues: labelled.flatMap(({ label, issues }) => issues.map((issue) => ({ ...issue, label }))),
    gaps: {
      pulls: gapIn(connections.openPulls.field),
      feedback: gapIn(connections.threads.field, connections.opinions.field),
      issues: gapIn("issues", "labels"),
    },
  };
}

function completeBranches(graph: Graph, node: RepositoryNode, text: string, index: number) {
  const first = parseReply(connections.pages.branches, node[`branches${index}`]);
  return graph.follow(node.id, connections.branchesContaining(text), first);
}

/** The label filter has been case-sensitive (cli/cli#1819), so it is asked again where it was spelled otherwise. */
async function completeIssues(graph: Graph, node: RepositoryNode, asked: string, index: number) {
  const similar = parseReply(connections.pages.labels, node[`labels${index}`]);
  const label = spelling(asked, await graph.follow(node.id, connections.labelsLike(asked), similar));
  const first = label === asked ? parseReply(connections.pages.issues, node[`issues${index}`]) : undefined;
  return { label, issues: await graph.follow(node.id, connections.issuesLabelled(label), first) };
}

async function completePull(graph: Graph, node: connections.PullNode): Promise<ReviewedPull> {
  const threads = await graph.follow(node.id, connections.threads, node.reviewThreads);
  const opinions = node.latestOpinionatedReviews
    ? await graph.follow(node.id, connections.opinions, node.latestOpinionatedReviews)
    : [];
  const last = node.commits.nodes.find((each) => each?.commit.oid === node.headRefOid)?.commit;
  return {
    number: node.number,
    title: node.title,
    url: node.url,
    author: node.author.login,
    isOwn: isAuthor(await graph.viewer(), node.author),
    byStranger: node.isCrossRepository && !isTrusted(node.author, node.authorAssociation),
    draft: node.isDraft,
    labels: node.labels?.nodes ?? [],
    updatedAt: node.updatedAt,
    branch: node.headRefName,
    fromFork: node.isCrossRepository,
    fork: node.isCrossRepository ? (node.headRepository?.nameWithOwner ?? DELETED_FORK) : null,
    // A commit's date is whatever its author's clock said.
    pushedAt: Math.min(last?.committedDate ?? node.updatedAt, node.updatedAt),
    head: last ? connections.headOf(last) : { sha: node.headRefOid, rollup: "unknown" },
    unresolvedThreads: threads.filter(({ isResolved }) => !isResolved).map(({ id }) => id),
    changeRequests: opinions
      .filter(({ state }) => state === "CHANGES_REQUESTED")
      .map(({ id, author, url, submittedAt }) => ({ id, author, url, at: submittedAt })),
    awaited: node.reviewRequests?.nodes.filter((login) => login !== null) ?? [],
  };
}

function spelling(label: string, known: string[] = []): string {
  return known.find((other) => sameName(other, label)) ?? label;
}
