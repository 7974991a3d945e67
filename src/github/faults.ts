import type { Cause } from "../ledger/types.ts";
import { errorMessage } from "../system/errors.ts";

export type Api = "REST" | "GraphQL";

const RIGHTS = "Metadata, Actions, Pull requests, Issues, Contents and Commit statuses";

/** Something was not learned from GitHub. `fault` says why, in the words of the report. */
export class GitHubError extends Error {
  constructor(readonly fault: Cause) {
    super(fault.reason);
  }
}

export function isFault(error: unknown, key: string): boolean {
  return error instanceof GitHubError && error.fault.key === key;
}

/** Any exception as the reason why something is unchecked. */
export function causeOf(error: unknown): Cause {
  if (error instanceof GitHubError) return error.fault;
  return {
    key: "unexpected",
    reason: `heartbeat met an unexpected error (${errorMessage(error)})`,
    mend: "If it lasts, please report it.",
    needsUser: false,
  };
}

function lasting(key: string, reason: string, mend: string): GitHubError {
  return new GitHubError({ key, reason, mend, needsUser: true });
}

function passing(key: string, reason: string, mend: string | null = null): GitHubError {
  return new GitHubError({ key, reason, mend, needsUser: false });
}

/** `source` is where a token came from, such as `GH_TOKEN in secrets.env`. */
export const faults = {
  noToken: (host: string) =>
    lasting("no-token", `There is no token for ${host}`, "Run gh auth login, or put GH_TOKEN in secrets.env."),
  malformedToken: (source: string) =>
    lasting("token-refused", `${source} holds spaces or other stray characters`, "Paste the token again, alone."),
  tokenRefused: (source: string) =>
    lasting(
      "token-refused",
      `GitHub refused ${source}`,
      "It has expired or was revoked: replace it, then run heartbeat doctor.",
    ),
  notFound: (source: string) =>
    lasting("not-found", `Not found on GitHub with ${source}`, "Check the name, and that the token may see it."),
  singleSignOn: (source: string) =>
    lasting(
      "single-sign-on",
      `The organization requires SSO for ${source}`,
      "Authorize the token for it: Configure SSO in GitHub's token settings, or gh auth refresh.",
    ),
  forbidden: (source: string, message: string) =>
    lasting(
      "forbidden",
      `GitHub denied access to ${source} (${message})`,
      `The token needs the repo scope or, if fine-grained, read access to ${RIGHTS}.`,
    ),
  noUser: () =>
    lasting(
      "no-user",
      'pulls.authors has "@me", but an installation token has no user',
      "Write the login itself in the config.",
    ),
  retiredApi: () =>
    lasting("retired-api", "GitHub has retired the API version that heartbeat uses", "Upgrade heartbeat."),
  quotaSpent: (api: Api) => passing(quotaKey(api), `GitHub's ${api} quota is spent`, "It renews within the hour."),
  quotaLow: (api: Api) =>
    passing(
      quotaKey(api),
      `The last fifth of GitHub's ${api} quota is left to your agents`,
      "It renews within the hour.",
    ),
  slowDown: () => passing("rate-limit", "GitHub's rate limit asks for a pause"),
  unavailable: (reason: string) => passing("github-unavailable", reason),
  partial: () => passing("partial", "GitHub left items out of a list"),
  tooHeavy: () => passing("too-heavy", "GitHub could not answer a query in time"),
  outOfTime: () => passing("out-of-time", "Not reached before the beat's timeout", "It goes first on the next beat."),
};

function quotaKey(api: Api): string {
  return `${api.toLowerCase()}-quota`;
}
