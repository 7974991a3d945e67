import * as z from "zod";
import type { GitHub } from "./client.ts";
import { ownerOf } from "./names.ts";
import { parseReply, timestamp } from "./replies.ts";

/** A comment, a review, a label, a push or a closing moves its issue or pull request to the top of this list. */
const LAST_UPDATED = "/issues?state=all&sort=updated&direction=desc&per_page=1";
const updates = z.array(z.object({ updated_at: timestamp }));

export interface Change {
  etag: string | undefined;
  /** Null in a repository without issues or pull requests. */
  at: number | null;
}

/** The last update to any of a repository's issues and pull requests. Null, at no cost, while `etag` holds. */
export async function lastUpdate(github: GitHub, repo: string, etag: string | undefined): Promise<Change | null> {
  const { status, headers, data } = await github.get(ownerOf(repo), `/repos/${repo}${LAST_UPDATED}`, etag);
  return status === 304 ? null : { etag: headers.etag, at: parseReply(updates, data)[0]?.updated_at ?? null };
}

/** Whether what is at `path` differs from the reply that had `etag`. A no costs nothing. */
export async function hasChanged(github: GitHub, repo: string, path: string, etag: string): Promise<boolean> {
  return (await github.get(ownerOf(repo), `/repos/${repo}${path}`, etag)).status !== 304;
}
