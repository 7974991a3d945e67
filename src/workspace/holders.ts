import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../config/home.ts";
import type { WorkspaceName } from "../ledger/types.ts";
import { Board } from "./board.ts";
import { claimedReferences } from "./claims.ts";
import { gitFolderOf } from "./clones.ts";
import { referenceText } from "./reference.ts";
import { readGitConfig, reposIn } from "./remotes.ts";
import { workKey } from "./summary.ts";

export interface Checkout {
  /** `owner/name` of each remote, the clone's own first. */
  repos: string[];
  /** Null where HEAD is detached. */
  branch: string | null;
  /** The branch that it tracks, where that has another name. For a branch made from `origin/main`, that is `main`. */
  upstream: string | null;
}

/** Who has claimed an issue or a pull request. Throws if the board cannot be read. */
export function claimHolders(home: Home): (repo: string, number: number) => WorkspaceName | null {
  const board = new Board(home);
  const holders = new Map(claimedReferences(board).map(({ on, holder }) => [workKey(referenceText(on)), holder]));
  return (repo, number) => {
    const id = holders.get(workKey(referenceText({ repo, number })));
    return id === undefined ? null : { id, name: board.nameOf(id) };
  };
}

/** What a clone has checked out. Nothing, where it is gone or cannot be read. */
export function checkoutOf(clone: string): Checkout {
  try {
    const config = readGitConfig(clone);
    const branch = branchOf(clone);
    const tracked = config.get(`branch.${branch}.merge`)?.match(/^refs\/heads\/(.+)/)?.[1] ?? null;
    return { repos: reposIn(config), branch, upstream: tracked === branch ? null : tracked };
  } catch {
    return { repos: [], branch: null, upstream: null };
  }
}

function branchOf(clone: string): string | null {
  const branch = /^ref: refs\/heads\/(.+)/.exec(readFileSync(join(gitFolderOf(clone), "HEAD"), "utf8"))?.[1] ?? null;
  if (branch !== ".invalid") return branch;
  // The clone keeps its branches in a reftable, which only git can read.
  const options = { cwd: clone, encoding: "utf8", stdio: "pipe", timeout: 2000 } as const;
  return execFileSync("git", ["branch", "--show-current"], options).trim() || null;
}
