import { json, type Reply } from "../exchange.ts";
import { type Fault, reply } from "../faults.ts";

export const MESSAGES = {
  sso: "Resource protected by organization SAML enforcement. You must grant your Personal Access token access to this organization.",
  rights: "Resource not accessible by personal access token",
  quota: "API rate limit exceeded for user ID 1.",
  secondary: "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
  timeout: "Something went wrong while executing your query. This may be the result of a timeout.",
};

export function restError(status: number, message: string, headers: Record<string, string> = {}): Reply {
  return json(status, { message, documentation_url: "https://docs.github.com/rest", status: String(status) }, headers);
}

export function secondaryLimit({ status = 403, retryAfter }: { status?: number; retryAfter?: number } = {}): Reply {
  return restError(status, MESSAGES.secondary, retryAfter === undefined ? {} : { "retry-after": String(retryAfter) });
}

/** GraphQL's secondary limit can come as a 200. */
function graphqlSecondaryLimit(retryAfter?: number): Reply {
  const headers: Record<string, string> = retryAfter === undefined ? {} : { "retry-after": String(retryAfter) };
  return json(200, { errors: [{ type: "RATE_LIMITED", message: MESSAGES.secondary }] }, headers);
}

export function graphqlLimit(type = "RATE_LIMITED"): Reply {
  return json(200, { errors: [{ type, message: MESSAGES.quota }] });
}

/** For a quota that is really spent, with all its headers, set `access.rest.remaining` or `access.graphql.remaining`. */
export const githubFaults = {
  restLimit: (status = 403): Fault => reply(restError(status, MESSAGES.quota, { "x-ratelimit-remaining": "0" })),
  secondaryLimit: (options?: Parameters<typeof secondaryLimit>[0]): Fault => reply(secondaryLimit(options)),
  graphqlSecondaryLimit: (retryAfter?: number): Fault => reply(graphqlSecondaryLimit(retryAfter)),
  graphqlLimit: (type?: "RATE_LIMITED" | "RATE_LIMIT"): Fault => reply(graphqlLimit(type)),
};
