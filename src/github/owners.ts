import * as z from "zod";
import { DAY } from "../system/duration.ts";
import { ownerOf, sameName } from "./names.ts";
import { PAGE_SIZE, type Reader, resource } from "./reader.ts";

export const listedRepos = z.array(
  z
    .object({ full_name: z.string(), archived: z.boolean().optional(), fork: z.boolean() })
    .transform(({ full_name, archived, fork }) => ({ name: full_name, isActive: !archived && !fork })),
);

/** An owner's repositories that the token can see, without archived ones and forks. `reader` starts at the API's root. */
export async function reposOf(reader: Reader, owner: string): Promise<string[]> {
  const list = (path: string, affiliation?: string) =>
    reader.pages("watch", (page) =>
      resource(path, { affiliation, sort: "full_name", per_page: PAGE_SIZE, page }, listedRepos),
    );
  const { type } = await reader.recall(resource(`/users/${owner}`, {}, z.object({ type: z.string() })), DAY);
  // A person's own listing never has private repositories; those are among the token owner's.
  const listings =
    type === "Organization"
      ? [list(`/orgs/${owner}/repos`)]
      : [list(`/users/${owner}/repos`), list("/user/repos", "owner,collaborator")];
  const repos = (await Promise.all(listings)).flat();
  const owned = repos.filter(({ name, isActive }) => isActive && sameName(ownerOf(name), owner));
  return [...new Set(owned.map(({ name }) => name))];
}
