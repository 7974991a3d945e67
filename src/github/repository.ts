import * as z from "zod";
import { sameName } from "./names.ts";
import { type Author, isTrusted } from "./people.ts";
import { PAGE_SIZE, type Reader, resource } from "./reader.ts";
import { timestamp } from "./replies.ts";

/** A commit, and the sum of all its checks and statuses. Only GraphQL knows that sum. */
export interface Head {
  sha: string;
  rollup: "green" | "red" | "pending" | "none" | "unknown";
}

export interface Branch {
  name: string;
  head: Head;
}

export interface Pull {
  number: number;
  title: string;
  url: string;
  /** Null for a deleted account. */
  author: string | null;
  /** The token's user opened it. */
  isOwn: boolean;
  /** It comes from a fork, and its author is no owner, member, collaborator or bot. */
  byStranger: boolean;
  draft: boolean;
  labels: string[];
  openedAt: number;
  updatedAt: number;
  branch: string;
  fromFork: boolean;
  /** `owner/name` of the fork that has `branch`. */
  fork: string | null;
  head: Head;
  /** GitHub does not tell this: it is the head commit's date, or by REST the last update. */
  pushedAt: number;
}

/** Stands for a fork that is gone, so that its branch is never taken for one of the repository's own. */
export const DELETED_FORK = "ghost/deleted";

export function isAuthor(viewer: string | null, { login, isBot }: Author): boolean {
  return viewer !== null && login !== null && !isBot && sameName(viewer, login);
}

export interface Layout {
  id: number;
  url: string;
  /** Null in a repository without commits. */
  defaultBranch: string | null;
  /** The default branch, and at least those others that were asked for. */
  branches: Branch[];
}

const repository = z.object({
  id: z.number(),
  html_url: z.string(),
  default_branch: z.string(),
  archived: z.boolean().default(false),
});
const commit = z.object({ sha: z.string() });
const branch = z
  .object({ name: z.string(), commit })
  .transform(({ name, commit }): Branch => ({ name, head: { sha: commit.sha, rollup: "unknown" } }));
const side = z.object({
  ref: z.string(),
  sha: z.string().default(""),
  repo: z.object({ id: z.number(), full_name: z.string().optional() }).nullish(),
});

const pull = z
  .object({
    number: z.number(),
    title: z.string(),
    html_url: z.string(),
    user: z.object({ login: z.string(), type: z.string().optional() }).nullable(),
    author_association: z.string().default("NONE"),
    draft: z.boolean().default(false),
    labels: z.array(z.object({ name: z.string() })),
    created_at: timestamp,
    updated_at: timestamp,
    head: side,
    base: side,
  })
  .transform((raw) => {
    const fromFork = raw.head.repo?.id !== raw.base.repo?.id;
    const isBot = raw.user?.type === "Bot";
    return {
      number: raw.number,
      title: raw.title,
      url: raw.html_url,
      author: raw.user?.login.replace(/\[bot\]$/, "") ?? null,
      isBot,
      byStranger: fromFork && !isTrusted({ isBot }, raw.author_association),
      draft: raw.draft,
      labels: raw.labels.map(({ name }) => name),
      openedAt: raw.created_at,
      updatedAt: raw.updated_at,
      branch: raw.head.ref,
      fromFork,
      fork: fromFork ? (raw.head.repo?.full_name ?? DELETED_FORK) : null,
      head: { sha: raw.head.sha, rollup: "unknown" as const },
      pushedAt: raw.updated_at,
    };
  });

/** What GraphQL would have told, for when it cannot. */
export async function layoutByRest(reader: Reader, { allBranches }: { allBranches: boolean }): Promise<Layout> {
  const { id, html_url: url, default_branch: name } = await reader.watch(resource("", {}, repository));
  const branches = allBranches
    ? await reader.pages("watch", (page) => resource("/branches", { per_page: PAGE_SIZE, page }, z.array(branch)))
    : [await reader.watch(resource(`/branches/${encodeURIComponent(name)}`, {}, branch.nullable()))];
  const existing = branches.filter((each) => each !== null);
  return { id, url, defaultBranch: existing.length > 0 ? name : null, branches: existing };
}

export async function isArchivedByRest(reader: Reader): Promise<boolean> {
  return (await reader.watch(resource("", {}, repository))).archived;
}

export async function pullsByRest(reader: Reader, viewer: () => Promise<string | null>): Promise<Pull[]> {
  // Oldest first, so that one opened meanwhile moves no other to a page already read.
  const parameters = { state: "open", sort: "created", direction: "asc", per_page: PAGE_SIZE };
  const pulls = await reader.pages("watch", (page) => resource("/pulls", { ...parameters, page }, z.array(pull)));
  const login = pulls.length > 0 ? await viewer() : null;
  return pulls.map(({ isBot, ...each }) => ({ ...each, isOwn: isAuthor(login, { login: each.author, isBot }) }));
}

/** `reader` starts at an issue, which may be a pull request. */
export async function isClosed(reader: Reader): Promise<boolean> {
  const { state } = await reader.watch(resource("", {}, z.object({ state: z.string() })));
  return state === "closed";
}
