import * as z from "zod";
import { type Api, faults, type GitHubError } from "./faults.ts";
import type { Token } from "./tokens.ts";
import type { Reply } from "./transport.ts";

/** A deleted issue and an expired log answer 410. Anywhere else it means that the API version is retired. */
const CAN_BE_GONE = /\/issues\/\d+$|\/logs$/;

const explained = z.object({ message: z.string() });

const queryError = z.object({
  type: z.string().nullish(),
  message: z.string(),
  path: z.array(z.union([z.string(), z.number()])).nullish(),
});

const queryResult = z.object({
  data: z.record(z.string(), z.unknown()).nullish(),
  errors: z.array(queryError).default([]),
});

export type QueryError = z.output<typeof queryError>;

export const queryResultOf = (data: unknown) => parseReply(queryResult, data);

/** A reply of another shape proves nothing, least of all that all is well. */
export function parseReply<T>(schema: z.ZodType<T>, data: unknown): T {
  const result = schema.safeParse(data);
  if (!result.success) throw garbled();
  return result.data;
}

export const timestamp = z
  .string()
  .transform((text) => Date.parse(text))
  .pipe(z.number());

/** What is wrong with a reply, if anything. A 401 or a limit also bars the token. */
export function faultOfReply(
  { status, headers, data }: Reply,
  api: Api,
  token: Token,
  url: string,
): GitHubError | null {
  if (status === 304) return null;
  // GraphQL's secondary limit can come as a 200.
  const isLimited = api === "GraphQL" && headers["retry-after"] !== undefined;
  if (status === 200 && !isLimited) return typeof data === "object" && data !== null ? null : garbled();
  if (status === 401) return token.refuse();

  const message = explained.safeParse(data).data?.message;
  if (status === 410 && (!CAN_BE_GONE.test(url) || /version/i.test(message ?? ""))) return faults.retiredApi();
  if (status === 404 || status === 410) return faults.notFound(token.source);
  if (![200, 403, 429, 451].includes(status)) return faults.unavailable(`GitHub answered with error ${status}`);
  if (headers["x-ratelimit-remaining"] === "0") return bar(token, api, faults.quotaSpent(api));
  if (status === 429 || headers["retry-after"] || /rate limit/i.test(message ?? "")) return faults.slowDown();
  if (!message) return garbled();
  return headers["x-github-sso"] ? faults.singleSignOn(token.source) : denial(message, token);
}

export function faultOfQuery({ type, message }: QueryError, token: Token): GitHubError {
  if (/secondary rate limit/i.test(message)) return faults.slowDown();
  if (type?.startsWith("RATE_LIMIT")) return bar(token, "GraphQL", faults.quotaSpent("GraphQL"));
  if (type === "NOT_FOUND") return faults.notFound(token.source);
  if (type === "FORBIDDEN" || type === "INSUFFICIENT_SCOPES") return denial(message, token);
  if (type === "RESOURCE_LIMITS_EXCEEDED" || /timeout|timed out|something went wrong/i.test(message))
    return faults.tooHeavy();
  return faults.unavailable(`GitHub could not answer a query${type ? ` (${type})` : ""}`);
}

export function garbled(): GitHubError {
  return faults.unavailable("GitHub's reply was cut short, or came from something else such as a sign-in page");
}

function denial(message: string, { source }: Token): GitHubError {
  return /\bSAML\b/.test(message) ? faults.singleSignOn(source) : faults.forbidden(source, message.slice(0, 200));
}

function bar(token: Token, api: Api, error: GitHubError): GitHubError {
  token.barred[api] = error;
  return error;
}
