import * as z from "zod";
import type { Cause } from "../ledger/types.ts";
import type { GitHub, QueryResult } from "./client.ts";
import * as connections from "./connections.ts";
import { causeOf, faults, isFault } from "./faults.ts";
import { type Bind, buildQuery, ensureWhole, Graph, SMALL_PAGE, select } from "./graph.ts";
import { firstIssuesPage, firstPullsPage, type Hints, isHeavy } from "./hints.ts";
import { ownerOf, sameName } from "./names.ts";
import { PullPages } from "./pull-pages.ts";
import { parseReply } from "./replies.ts";
import type { Layout } from "./repository.ts";
import { completePull, type ReviewedPull } from "./reviewed-pull.ts";

/** What to ask of every repository. */
interface Interests {
  /** Branches whose names contain one of these are listed. */
  branches: string[];
  labels: string[];
}

export interface Subject {
  name: string;
  hints: Hints;
}

export interface Overview {
  layout: Layout;
  isArchived: boolean;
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
  isArchived: z.boolean(),
  defaultBranchRef: connections.branch.nullable(),
  pullRequests: connections.openPulls.page,
});

type RepositoryNode = z.output<typeof repositoryNode>;

/** Sends one query about `subjects`, which share a token. The result gives each one's overview, and updates its hints. */
export function askOverviews(github: GitHub, subjects: Subject[], interests: Interests, now: number) {
  const ask = (batch: Subject[], wanted: Interests, pageSize: (hints: Hints) => number, divisible: boolean) => {
    const query = buildQuery((bind) => {
      const repos = batch.map((each, index) => `r${index}: ${selectRepo(each, wanted, pageSize(each.hints), bind)}`);
      return `viewer { login } ${repos.join(" ")}`;
    });
    return github.query(ownerOf(batch[0]?.name ?? ""), query, { divisible });
  };
  const isDivisible = !subjects.some(({ hints }) => isHeavy(hints));
  const together = ask(subjects, interests, firstPullsPage, isDivisible);

  return async (subject: Subject): Promise<Overview> => {
    const { name, hints } = subject;
    const graph = new Graph(github, ownerOf(name));
    const reading = { graph, hints, pages: new PullPages(graph, hints, now) };
    const askAlone = async (wanted: Interests) => nodeAt(await ask([subject], wanted, () => SMALL_PAGE, false), "r0");
    const askForLess = async (error: unknown) => {
      if (!isDivisible || !isFault(error, "too-heavy")) throw error;
      const node = await askAlone(interests);
      hints.heavyAt = now;
      return node;
    };
    try {
      const node = await together.then((result) => nodeAt(result, `r${subjects.indexOf(subject)}`)).catch(askForLess);
      return await complete(reading, node, interests);
    } catch (error) {
      if (!isFault(error, "forbidden") || interests.labels.length === 0) throw error;
      // Asking for issues without that right loses the whole repository.
      const withoutIssues = { ...interests, labels: [] };
      const overview = await complete(reading, await askAlone(withoutIssues), withoutIssues);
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
      issues${index}: ${select(connections.issuesLabelled(spelling(label, hints.labels)), bind, firstIssuesPage(hints))}`,
  );
  return `repository(owner: ${bind(owner)}, name: ${bind(repo)}) {
    id databaseId url isArchived defaultBranchRef { ${connections.BRANCH} }
    ${select(connections.openPulls, bind, pageSize)} ${branches.join(" ")} ${issues.join(" ")}
  }`;
}

function nodeAt(result: QueryResult, alias: string): RepositoryNode {
  ensureWhole(result, alias);
  return parseReply(repositoryNode, result.data[alias]);
}

/** Reads whatever did not fit on a first page. */
async function complete(
  { graph, hints, pages }: { graph: Graph; hints: Hints; pages: PullPages },
  node: RepositoryNode,
  interests: Interests,
): Promise<Overview> {
  const [pulls, branches, labelled] = await Promise.all([
    pages
      .after(node.id, node.pullRequests)
      .then((nodes) => Promise.all(nodes.map((pull) => completePull(graph, pull)))),
    Promise.all(interests.branches.map((text, index) => completeBranches(graph, node, text, index))),
    Promise.all(
      interests.labels.map((label, index) => completeIssues(graph, node, spelling(label, hints.labels), index)),
    ),
  ]);
  const gapIn = (...lists: { on: string; field: string }[]) =>
    lists.some((list) => graph.hasHoles(list)) ? faults.partial().fault : null;
  if (gapIn(connections.branchesContaining(""))) throw faults.partial();
  hints.pulls = pulls.length;
  hints.issues = Math.max(0, ...labelled.map(({ issues }) => issues.length));
  hints.labels = labelled.map(({ label }) => label);
  const { databaseId: id, url, isArchived, defaultBranchRef } = node;
  const byName = new Map([defaultBranchRef ?? [], ...branches].flat().map((branch) => [branch.name, branch]));
  return {
    layout: { id, url, defaultBranch: defaultBranchRef?.name ?? null, branches: [...byName.values()] },
    isArchived,
    pulls,
    issues: labelled.flatMap(({ label, having }) => having.map((issue) => ({ ...issue, label }))),
    gaps: {
      pulls: gapIn(connections.openPulls, connections.pullLabels),
      feedback: gapIn(connections.threads, connections.opinions, connections.reviewRequests),
      issues: gapIn(connections.issuesLabelled(""), connections.labelsLike(""), connections.issueLabels),
    },
  };
}

function completeBranches(graph: Graph, node: RepositoryNode, text: string, index: number) {
  const first = parseReply(connections.pages.branches, node[`branches${index}`]);
  return graph.follow(node.id, connections.branchesContaining(text), first);
}

/**
 * The label filter has been case-sensitive (cli/cli#1819), so it is asked again where it was spelled otherwise.
 * It can also return issues without the label, so only those `having` it count.
 */
async function completeIssues(graph: Graph, node: RepositoryNode, asked: string, index: number) {
  const similar = parseReply(connections.pages.labels, node[`labels${index}`]);
  const label = spelling(asked, await graph.follow(node.id, connections.labelsLike(asked), similar));
  const first = label === asked ? parseReply(connections.pages.issues, node[`issues${index}`]) : undefined;
  const issues = await graph.follow(node.id, connections.issuesLabelled(label), first);
  const labels = await Promise.all(issues.map(({ id, labels }) => graph.follow(id, connections.issueLabels, labels)));
  return { label, issues, having: issues.filter((_, at) => labels[at]?.some((other) => sameName(other, label))) };
}

function spelling(label: string, known: string[] = []): string {
  return known.find((other) => sameName(other, label)) ?? label;
}
