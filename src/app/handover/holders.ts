import { connectedWorkspaces } from "../../agents/sessions.ts";
import type { Home } from "../../config/home.ts";
import { sameName } from "../../github/names.ts";
import type { Target, WorkspaceName } from "../../ledger/types.ts";
import { Board } from "../../workspace/board.ts";
import { checkoutOf, claimHolders } from "../../workspace/holders.ts";

export type HolderOf = (repo: string, target: Target) => WorkspaceName | undefined;

/**
 * Who has a piece of work: the workspace that claimed its pull request or, for the user's own, a connected one that has
 * its branch checked out. Throws if the board cannot be read.
 */
export function findHolders(home: Home): HolderOf {
  const claimant = claimHolders(home);
  const board = new Board(home);
  const checkouts = connectedWorkspaces(home).map(({ id, clone }) => ({ id, ...checkoutOf(clone) }));
  return (repo, { pull, branch, fork, isOwn, byStranger }) => {
    const claimed = pull && claimant(repo, pull.number);
    if (claimed) return claimed;
    if (!isOwn || byStranger || branch === undefined) return undefined;
    const inRepo = checkouts.filter(({ repos }) => repos.some((name) => sameName(name, fork ?? repo)));
    const [clone] = inRepo.filter((each) => each.branch === branch);
    // A branch made from `origin/main` tracks main, and has nothing to do with a pull request from there.
    const { id } = clone ?? inRepo.find(({ upstream }) => upstream === branch && !/^(main|master)$/.test(branch)) ?? {};
    return id === undefined ? undefined : { id, name: board.nameOf(id) };
  };
}
