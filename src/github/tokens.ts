import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Secrets, Variable } from "../config/secrets.ts";
import { MINUTE, SECOND } from "../system/duration.ts";
import { runProcess } from "../system/process.ts";
import { type Api, faults, type GitHubError } from "./faults.ts";

const LONGEST_TRIAL = 2 * SECOND;
const SHARE_LEFT_TO_AGENTS = 1 / 5;

/** The tokens that GitHub has accepted, by fingerprint, each with its expiry if it has one. */
export type AcceptedTokens = Record<string, number | null>;

/** `GH_TOKEN_MY_ORG` for `my-org`, if that is set. */
export function ownerVariable(secrets: Secrets, owner: string): Variable | null {
  return secrets.find(`GH_TOKEN_${owner.toUpperCase().replaceAll("-", "_")}`);
}

/** The token for every owner that has none of its own. */
export async function defaultVariable(secrets: Secrets, host: string, signal: AbortSignal): Promise<Variable | null> {
  const variable = secrets.find("GH_TOKEN", "GITHUB_TOKEN");
  if (variable) return variable;
  const options = { env: secrets.childEnvironment(), timeout: 10 * SECOND, signal };
  const { exitCode, stdout } = await runProcess(["gh", "auth", "token", "--hostname", host], options);
  const value = stdout.trim();
  if (exitCode !== 0 || !value) return null;
  secrets.hide(value);
  return { value, source: "the token from gh auth token" };
}

/** A token, and what GitHub has said of it during this run. */
export class Token {
  readonly value: string;
  readonly source: string;
  /** Recognizes the token in state/ without giving it away. */
  readonly fingerprint: string;
  /** A GitHub App's, such as `GITHUB_TOKEN` in Actions. It has no user, and is refused at `/user`. */
  readonly isInstallation: boolean;
  /** Its user's login, once asked for. */
  login: Promise<string> | undefined;
  expiresAt: number | null = null;
  /** Why it may no longer be used. */
  readonly barred: Partial<Record<Api, GitHubError>> = {};
  accepted: boolean;
  private trial: Promise<unknown> | undefined;

  constructor({ value, source }: Variable, acceptedBefore: AcceptedTokens, now: number) {
    if (!/^[\x21-\x7e]+$/.test(value)) throw faults.malformedToken(source);
    this.value = value;
    this.source = source;
    this.isInstallation = value.startsWith("ghs_");
    this.fingerprint = createHash("sha256").update(value).digest("hex").slice(0, 12);
    const expiry = acceptedBefore[this.fingerprint];
    this.accepted = expiry === null || (expiry !== undefined && expiry > now + MINUTE);
  }

  /** Repeated 401s lock the user out, so a token that is not known to work makes one request before all others. */
  async inTurn<T>(request: () => Promise<T>): Promise<T> {
    if (this.accepted) return request();
    if (this.trial) return this.trial.then(request);
    const first = request();
    this.trial = Promise.race([first.catch(() => null), sleep(LONGEST_TRIAL, null, { ref: false })]);
    return first;
  }

  refuse(): GitHubError {
    const error = faults.tokenRefused(this.source);
    this.accepted = false;
    this.barred.REST = this.barred.GraphQL = error;
    return error;
  }

  /** Learns the expiry and the quota from a reply that accepted the token. */
  note(api: Api, headers: Record<string, string>, now: number): void {
    this.accepted = true;
    const expiry = Date.parse(headers["github-authentication-token-expiration"] ?? "");
    // GitHub has been seen to send the current time here.
    if (expiry > now + MINUTE) this.expiresAt = expiry;
    const floor = Number(headers["x-ratelimit-limit"]) * SHARE_LEFT_TO_AGENTS;
    const remaining = Number(headers["x-ratelimit-remaining"]);
    if (remaining <= floor) this.barred[api] ??= remaining > 0 ? faults.quotaLow(api) : faults.quotaSpent(api);
  }
}
