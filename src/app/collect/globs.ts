import * as z from "zod";
import type { Recall } from "../../checks/run.ts";
import { causeOf, faults, isFault } from "../../github/faults.ts";
import { ownerOf, sameName } from "../../github/names.ts";
import { findRepo, isActive, type ListedRepo, reposOf } from "../../github/owners.ts";
import { isOpen, type Ledger } from "../../ledger/ledger.ts";
import type { Cause } from "../../ledger/types.ts";
import { among, matching, namesIn, unique, without } from "./patterns.ts";
import { ARCHIVED, readAt, type Visit } from "./repos.ts";

export const VANISHED = "vanished";

/** A glob's evidence. Without it, a repository that the token no longer sees would leave without a sound. */
const members = z.object({
  /** Before any `!` is applied. */
  matches: z.array(z.string()),
  /** The fingerprint of the token that listed them. */
  token: z.string().optional(),
  /** Those that vanished. `isAlone`: as the only one, from the same token, so it was probably deleted. */
  lost: z.array(z.object({ name: z.string(), isAlone: z.boolean() })).default([]),
  /** One that was renamed keeps its old name while anything is open in it, so that ids and mutes hold. */
  renamed: z.array(z.object({ name: z.string(), to: z.string() })).default([]),
});

export type Members = z.output<typeof members>;

export interface Listed {
  glob: string;
  members: Members;
  /** Those that left it in a way that is known, with the reason. */
  left: { name: string; reason: string }[];
  /** Why it could not be listed whole. */
  cause: Cause | null;
}

interface Listing {
  repos: ListedRepo[];
  token?: string;
  cause: Cause | null;
}

type Fate = { name: string } & (
  | { is: "there" | "lost" }
  | { is: "left"; reason: string }
  | { is: "moved"; to: string }
);

export function membersOf(recall: Recall, glob: string): Members {
  return members.safeParse(recall({ check: "ci", repo: glob }).evidence).data ?? { matches: [], lost: [], renamed: [] };
}

/** Lists the globs afresh, and accounts for every repository that they matched before. */
export async function listGlobs(visit: Visit, ledger: Ledger, globs: string[]): Promise<Listed[]> {
  const owners = unique(globs.map(ownerOf)).map(async (owner) => {
    const listing = await listOwner(visit, owner);
    const own = globs.filter((glob) => sameName(ownerOf(glob), owner));
    return Promise.all(own.map((glob) => compare(visit, ledger, glob, listing)));
  });
  const compared = (await Promise.all(owners)).flat();
  const isSingleLoss = unique(compared.flatMap(({ newlyLost }) => newlyLost)).length === 1;
  return compared.map(({ newlyLost, isSameToken, ...listed }) => {
    const lost = newlyLost.map((name) => ({ name, isAlone: isSingleLoss && isSameToken }));
    return { ...listed, members: { ...listed.members, lost: [...listed.members.lost, ...lost] } };
  });
}

async function listOwner(visit: Visit, owner: string): Promise<Listing> {
  try {
    const token = await visit.github.tokenFor(owner);
    const repos = await readAt(visit, owner, "", (reader) => reposOf(reader, owner, token));
    const cause = visit.github.hasPartialListing(owner) ? faults.singleSignOn(token.source).fault : null;
    return { repos, token: token.fingerprint, cause };
  } catch (error) {
    return { repos: [], cause: causeOf(error) };
  }
}

async function compare(visit: Visit, ledger: Ledger, glob: string, { repos, token, cause }: Listing) {
  const before = membersOf(visit.recall, glob);
  const configured = visit.run.config.repos ?? [];
  const active = repos.flatMap((repo) => (isActive(repo) ? repo.name : [])).filter(matching(glob));
  // An open finding shows that its repository was watched, also where the evidence is lost or the glob is new.
  const troubled = ledger.findings.filter(isOpen).flatMap(({ scope }) => scope.repo ?? []);
  const wasLost = before.lost.map(({ name }) => name);
  const known = unique([...before.matches, ...wasLost, ...troubled]).filter(matching(glob, configured));
  const missing = without(known, [...active, ...namesIn(configured)]);

  const isLost = among(wasLost);
  const isTroubled = among(troubled);
  const fateOf = (name: string): Fate | Promise<Fate> => {
    const listed = repos.find((repo) => sameName(repo.name, name));
    if (listed) return fateOfFound(name, listed);
    const to = before.renamed.find((each) => each.name === name)?.to;
    if (to && (cause || among(active)(to))) return { name, is: "moved", to };
    if (!isLost(name)) return cause ? { name, is: "there" } : lookUp(visit, name);
    const isDeleted = before.lost.some((each) => each.name === name && each.isAlone) && !isTroubled(name);
    return isDeleted && isLossTold(ledger, name)
      ? { name, is: "left", reason: "taken for deleted" }
      : { name, is: "lost" };
  };
  const fates = await Promise.all(missing.map(fateOf));
  const named = (is: Fate["is"]) => fates.flatMap((fate) => (fate.is === is ? fate.name : []));
  const moved = fates.filter((fate) => fate.is === "moved");
  const isWatched = (name: string) => matching(glob, configured)(name) && (cause !== null || among(active)(name));
  const renamed = moved.filter(({ name, to }) => isTroubled(name) && isWatched(to) && !isTroubled(to));
  const movedAway = moved
    .filter((fate) => !renamed.includes(fate))
    .map(({ name, to }) => ({ name, reason: `the repository moved to ${to}` }));
  return {
    glob,
    members: {
      matches: [
        ...without(
          active,
          renamed.map(({ to }) => to),
        ),
        ...renamed.map(({ name }) => name),
        ...named("there"),
      ],
      renamed,
      // A new token counts as new until everything that the old one saw is accounted for.
      token: cause || named("there").length > 0 ? before.token : token,
      lost: before.lost.filter(({ name }) => named("lost").includes(name)),
    },
    left: [...fates.filter((fate) => fate.is === "left"), ...movedAway],
    cause,
    newlyLost: without(named("lost"), wasLost),
    isSameToken: token === before.token,
  };
}

/** Asks by name for a repository that its owner's listing no longer has. */
async function lookUp(visit: Visit, name: string): Promise<Fate> {
  try {
    const found = await readAt(visit, ownerOf(name), `/repos/${name}`, findRepo);
    return found ? fateOfFound(name, found) : { name, is: "lost" };
  } catch (error) {
    // After a passing fault it is checked like any other, and looked up again on the next beat.
    return { name, is: isFault(error, "forbidden") || isFault(error, "single-sign-on") ? "lost" : "there" };
  }
}

function fateOfFound(name: string, found: ListedRepo): Fate {
  if (!sameName(found.name, name)) return { name, is: "moved", to: found.name };
  if (isActive(found)) return { name, is: "there" };
  return { name, is: "left", reason: found.isArchived ? ARCHIVED : "globs leave forks out" };
}

function isLossTold({ causes }: Ledger, name: string): boolean {
  return causes.some(({ scope, told }) => sameName(scope.repo ?? "", name) && told?.includes(VANISHED));
}
