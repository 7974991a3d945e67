import type { GitHub } from "./client.ts";
import { isFault } from "./faults.ts";
import { isActive, tokenListing } from "./owners.ts";
import { plainLogin } from "./people.ts";
import { parseReply } from "./replies.ts";

interface Account {
  /** The user's login, or words for an installation token, which has no user. */
  name: string;
  /** `GH_TOKEN in secrets.env` */
  source: string;
  expiresAt: number | null;
}

/** Whose token is used for `owner`'s repositories; for null, whose the default one is. Throws unless GitHub accepts it. */
export async function signedIn(github: GitHub, owner: string | null = null): Promise<Account> {
  const token = await github.tokenFor(owner);
  const login = await github.viewer(owner);
  if (login === null) await github.get(owner, `${tokenListing(token).path}?per_page=1`);
  return { name: login ?? "a GitHub App's installation", source: token.source, expiresAt: token.expiresAt };
}

/** Up to 100 repositories that the user works in, the latest pushed first, without archived ones and forks. */
export async function recentRepos(github: GitHub): Promise<string[]> {
  const { path, schema } = tokenListing(await github.tokenFor(null));
  const { data } = await github.get(null, `${path}?sort=pushed&direction=desc&per_page=100`);
  return parseReply(schema, data).flatMap((repo) => (isActive(repo) ? repo.name : []));
}

/** Whether a person or a bot has this login, as `pulls.authors` would match it. `owner` chooses the token. */
export async function loginExists(github: GitHub, owner: string | null, login: string): Promise<boolean> {
  const name = plainLogin(login);
  const exists = (candidate: string) =>
    github.get(owner, `/users/${encodeURIComponent(candidate)}`).then(
      () => true,
      (error) => (isFault(error, "not-found") ? false : Promise.reject(error)),
    );
  return name === "Copilot" || (await exists(name)) || exists(`${name}[bot]`);
}
