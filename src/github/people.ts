import * as z from "zod";

const INSIDERS = ["OWNER", "MEMBER", "COLLABORATOR"];
/** It has one login in REST, and in GraphQL one as an author and one as a reviewer. */
const COPILOT = /^copilot(-swe-agent|-pull-request-reviewer)?$/i;

export interface Author {
  /** Null for a deleted account. */
  login: string | null;
  isBot: boolean;
}

export const AUTHOR = "author { __typename login }";

export const author = z
  .object({ __typename: z.string(), login: z.string() })
  .nullable()
  .transform((actor): Author => ({ login: actor?.login ?? null, isBot: actor?.__typename === "Bot" }));

/** Whether an agent may read what this author wrote. `association` is GitHub's `authorAssociation`. */
export function isTrusted({ isBot }: Pick<Author, "isBot">, association: string): boolean {
  return isBot || INSIDERS.includes(association);
}

/** A login as GitHub's pages show it, from any way in which the APIs or people write it. */
export function plainLogin(login: string): string {
  const bare = login.replace(/^(@|app\/)|\[bot\]$/gi, "");
  return COPILOT.test(bare) ? "Copilot" : bare;
}
