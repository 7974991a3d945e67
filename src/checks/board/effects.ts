import { ownerOf } from "../../github/names.ts";
import { isClosed } from "../../github/repository.ts";
import type { Reference } from "../../workspace/format.ts";
import type { Machine } from "../types.ts";

export function hasClosed({ github }: Machine, { repo, number }: Reference): Promise<boolean> {
  return github.readAt(ownerOf(repo), `/repos/${repo}/issues/${number}`, isClosed);
}

/** False if the board could not be written. That changes no verdict, and the next beat tries again. */
export function write({ dryRun }: Machine, change: () => void): boolean {
  try {
    if (!dryRun) change();
    return true;
  } catch {
    return false;
  }
}
