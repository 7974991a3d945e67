import * as z from "zod";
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
  draft: boolean;
  labels: string[];
  updatedAt: number;
  branch: string;
  fromFork: boolean;
  head: Head;
}

export interface Layout {
  id: number;
  url: string;
  /** Null in a repository without commits. */
  defaultBranch: string | null;
  /** The default branch, and at least those others that were asked for. */
  branches: Branch[];
}

const repository = z.object({ id: z.number(), html_url: z.string(), default_branch: z.string() });
const commit = z.object({ sha: z.string() });
const branch = z
  .object({ name: z.string(), commit })
  .transform(({ name, commit }): Branch => ({ name, head: { sha: commit.sha, rollup: "unknown" } }));
const side = z.object({ ref: z.string(), sha: z.string().default(""), repo: z.object({ id: z.number() }).nullish() });

const pull = z
  .object({
    number: z.number(),
    title: z.string(),
    html_url: z.string(),
    user: z.object({ login: z.string() }).nullable(),
    draft: z.boolean().default(false),
    labels: z.array(z.object({ name: z.string() })),
    updated_at: timestamp,
    head: side,
    base: side,
  })
  .transform(
    (raw): Pull => ({
      number: raw.number,
      title: raw.title,
      url: raw.html_url,
      author: raw.user?.login.replace(/\[bot\]$/, "") ?? null,
      draft: raw.draft,
      labels: raw.labels.map(({ name }) => name),
      updatedAt: raw.updated_at,
      branch: raw.head.ref,
      fromFork: raw.head.repo?.id !== raw.base.repo?.id,
      head: { sha: raw.head.sha, rollup: "unknown" },
    }),
  );

/** What GraphQL would have told, for when it cannot. */
export async function layoutByRest(reader: Reader, { allBranches }: { allBranches: boolean }): Promise<Layout> {
  const { id, html_url: url, default_branch: name } = await reader.watch(resource("", {}, repository));
  const branches = allBranches
    ? await reader.pages("watch", (page) => resource("/branches", { per_page: PAGE_SIZE, page }, z.array(branch)))
    : [await reader.watch(resource(`/branches/${encodeURIComponent(name)}`, {}, branch.nullable()))];
  const existing = branches.filter((each) => each !== null);
  return { id, url, defaultBranch: existing.length > 0 ? name : null, branches: existing };
}

export function pullsByRest(reader: Reader): Promise<Pull[]> {
  // Oldest first, so that one opened meanwhile moves no other to a page already read.
  const parameters = { state: "open", sort: "created", direction: "asc", per_page: PAGE_SIZE };
  return reader.pages("watch", (page) => resource("/pulls", { ...parameters, page }, z.array(pull)));
}

/** `reader` starts at an issue, which may be a pull request. */
export async function isClosed(reader: Reader): Promise<boolean> {
  const { state } = await reader.watch(resource("", {}, z.object({ state: z.string() })));
  return state === "closed";
}
