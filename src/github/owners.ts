import * as z from "zod";
import { DAY } from "../system/duration.ts";
import { ownerOf, sameName } from "./names.ts";
import { PAGE_SIZE, type Reader, resource } from "./reader.ts";
import type { Token } from "./tokens.ts";

const listedRepo = z
  .object({ full_name: z.string(), archived: z.boolean().default(false), fork: z.boolean() })
  .transform(({ full_name, archived, fork }) => ({ name: full_name, isArchived: archived, isFork: fork }));

export type ListedRepo = z.output<typeof listedRepo>;

/** Globs leave the others out. */
export function isActive({ isArchived, isFork }: ListedRepo): boolean {
  return !isArchived && !isFork;
}

/** Where the repositories that a token was given are listed, private ones too. */
export function tokenListing({ isInstallation }: Token): { path: string; schema: z.ZodType<ListedRepo[]> } {
  if (!isInstallation) return { path: "/user/repos", schema: z.array(listedRepo) };
  const schema = z.object({ repositories: z.array(listedRepo) }).transform(({ repositories }) => repositories);
  return { path: "/installation/repositories", schema };
}

/** An owner's repositories that the token can see. `reader` starts at the API's root. */
export async function reposOf(reader: Reader, owner: string, token: Token): Promise<ListedRepo[]> {
  const list = (path: string, schema: z.ZodType<ListedRepo[]> = z.array(listedRepo), affiliation?: string) =>
    reader.pages("watch", (page) =>
      resource(path, { affiliation, sort: "full_name", per_page: PAGE_SIZE, page }, schema),
    );
  const { type } = await reader.recall(resource(`/users/${owner}`, {}, z.object({ type: z.string() })), DAY);
  const given = tokenListing(token);
  // A person's own listing never has private repositories; those are among the token's.
  const listings =
    type === "Organization"
      ? [list(`/orgs/${owner}/repos`)]
      : [list(`/users/${owner}/repos`), list(given.path, given.schema, "owner,collaborator")];
  const owned = (await Promise.all(listings)).flat().filter(({ name }) => sameName(ownerOf(name), owner));
  return [...new Map(owned.map((repo) => [repo.name, repo])).values()];
}

/** A repository under the name that it has now, or null if it is not found. `reader` starts at the repository. */
export function findRepo(reader: Reader): Promise<ListedRepo | null> {
  return reader.watch(resource("", {}, listedRepo.nullable()));
}
