import * as z from "zod";
import type { GitHub } from "./client.ts";
import { listedRepos } from "./owners.ts";
import { parseReply } from "./replies.ts";

interface Account {
  login: string;
  /** `GH_TOKEN in secrets.env` */
  source: string;
  /** Null for a token that has none, such as a fine-grained one. */
  scopes: string[] | null;
  expiresAt: number | null;
}

/** Whose token is used for `owner`'s repositories; for null, whose the default one is. */
export async function signedIn(github: GitHub, owner: string | null = null): Promise<Account> {
  const { data, headers } = await github.get(owner, "/user");
  const { login } = parseReply(z.object({ login: z.string() }), data);
  const { source, expiresAt } = await github.tokenFor(owner);
  const scopes = headers["x-oauth-scopes"]?.split(/[\s,]+/).filter(Boolean) ?? null;
  return { login, source, scopes, expiresAt };
}

/** Up to 100 repositories that the user works in, the latest pushed first, without archived ones and forks. */
export async function recentRepos(github: GitHub): Promise<string[]> {
  const { data } = await github.get(null, "/user/repos?sort=pushed&direction=desc&per_page=100");
  return parseReply(listedRepos, data).flatMap(({ name, isActive }) => (isActive ? name : []));
}
