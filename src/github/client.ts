import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import type { Secrets, Variable } from "../config/secrets.ts";
import { MINUTE, SECOND } from "../system/duration.ts";
import { type Http, HttpError } from "../system/http.ts";
import { type Api, faults, GitHubError, isFault } from "./faults.ts";
import { Health } from "./health.ts";
import { githubApiUrl, graphqlUrl, webHost } from "./host.ts";
import { Pacer } from "./pace.ts";
import { faultOfQuery, faultOfReply, garbled, parseReply, type QueryError, queryResultOf } from "./replies.ts";
import { type AcceptedTokens, defaultVariable, ownerVariable, Token } from "./tokens.ts";
import { createTransport, type Outgoing, type Reply, type Transport } from "./transport.ts";

/** GitHub itself ends a request after ten seconds. */
const TIMEOUT = 11 * SECOND;
const RETRY_PAUSES = [50, 200, 600];
const LONGEST_RETRY_AFTER = 3 * SECOND;

const user = z.object({ login: z.string() });

interface Surroundings {
  http: Http;
  secrets: Secrets;
  now(): number;
}

export interface Query {
  query: string;
  variables: Record<string, unknown>;
}

/** GraphQL answers in part: `errors` says which places in `data` are missing, and why. */
export interface QueryResult {
  data: Record<string, unknown>;
  errors: { path: NonNullable<QueryError["path"]>; error: GitHubError }[];
}

interface Call<T> {
  api: Api;
  token: Token;
  request: Pick<Outgoing, "method" | "url" | "data"> & { headers?: Outgoing["headers"] };
  read(reply: Reply): T;
  /** The caller can ask for less, so what GitHub cannot finish is not sent again. */
  divisible?: boolean;
}

/** GitHub for one run: the right token, pacing, brief retries, and a GitHubError for everything that goes wrong. */
export class GitHub {
  readonly apiUrl: string;
  /** The tokens that this run has used. */
  readonly tokens = new Map<string, Token>();
  private readonly transport: Transport;
  private readonly pacer = new Pacer();
  private readonly health: Record<Api, Health>;
  private readonly partlyListed = new Set<string | undefined>();
  private clockSkew = 0;
  private fallback: Promise<Variable | null> | undefined;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly stop: AbortSignal,
    private readonly acceptedBefore: AcceptedTokens = {},
  ) {
    this.apiUrl = githubApiUrl(surroundings.secrets);
    this.transport = createTransport(surroundings.http, this.apiUrl);
    this.health = { REST: new Health(stop), GraphQL: new Health(stop) };
  }

  /** The time by GitHub's clock, once it has answered. A machine's clock that is days off must not age a failure. */
  readonly now = (): number => this.surroundings.now() + this.clockSkew;

  /** The token for an owner's repositories; for null, the default one. */
  async tokenFor(owner: string | null): Promise<Token> {
    const { secrets } = this.surroundings;
    let variable = owner === null ? null : ownerVariable(secrets, owner);
    if (!variable) {
      this.fallback ??= defaultVariable(secrets, webHost(this.apiUrl), this.stop);
      variable = await this.fallback;
    }
    if (!variable) throw this.stop.aborted ? faults.outOfTime() : faults.noToken(webHost(this.apiUrl));
    const token = this.tokens.get(variable.value) ?? new Token(variable, this.acceptedBefore, this.now());
    this.tokens.set(variable.value, token);
    return token;
  }

  /** The login of the user whose token reads `owner`'s repositories. After an overview it costs no request. */
  async viewer(owner: string | null): Promise<string | null> {
    const token = await this.tokenFor(owner);
    if (token.isInstallation) return null;
    token.login ??= this.get(owner, "/user").then(({ data }) => parseReply(user, data).login);
    return token.login;
  }

  /** A 200, or a 304 where `etag` still holds. */
  async get(owner: string | null, path: string, etag?: string): Promise<Reply> {
    const request = { method: "GET", url: path, headers: etag ? { "if-none-match": etag } : undefined } as const;
    const reply = await this.call({ api: "REST", token: await this.tokenFor(owner), request, read: (whole) => whole });
    if (!reply.headers["x-github-sso"]?.startsWith("partial-results")) return reply;
    this.partlyListed.add(owner?.toLowerCase());
    // Without its ETag it is asked for in full next time: a 304 need not repeat the mark.
    const { etag: _, ...headers } = reply.headers;
    return { ...reply, headers };
  }

  /** Whether single sign-on has kept something out of a listing that was asked for `owner`. */
  hasPartialListing(owner: string): boolean {
    return this.partlyListed.has(owner.toLowerCase());
  }

  /** With `divisible`, a query that GitHub cannot finish fails at once, as `too-heavy`. */
  async query(owner: string, data: Query, { divisible = false } = {}): Promise<QueryResult> {
    const token = await this.tokenFor(owner);
    const request = { method: "POST", url: graphqlUrl(this.apiUrl), data } as const;
    return this.call({ api: "GraphQL", token, request, divisible, read: (reply) => readQuery(reply, token) });
  }

  private async call<T>(call: Call<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      const outcome = await call.token.inTurn(() => this.attempt(call));
      if ("value" in outcome) return outcome.value;
      const { error, retryAfter = RETRY_PAUSES[attempt] } = outcome;
      if (attempt === RETRY_PAUSES.length) {
        this.health[call.api].failed(error);
        throw error;
      }
      await sleep(retryAfter, null, { signal: this.health[call.api].signal }).catch(() => {});
    }
  }

  /** Throws what another attempt would not mend. */
  private async attempt<T>(call: Call<T>): Promise<{ value: T } | { error: GitHubError; retryAfter?: number }> {
    const { api, token, divisible } = call;
    const reply = await this.send(call);
    if (reply instanceof GitHubError) return { error: reply };
    if (divisible && [500, 502, 504].includes(reply.status)) throw faults.tooHeavy();
    try {
      const fault = faultOfReply(reply, api, token, call.request.url);
      if (fault) throw fault;
      const value = call.read(reply);
      this.health[api].answered();
      this.noteTime(reply);
      token.note(api, reply.headers, this.now());
      return { value };
    } catch (error) {
      if (!(error instanceof GitHubError)) throw error;
      if (isFault(error, "github-unavailable") || (isFault(error, "too-heavy") && !divisible)) return { error };
      this.health[api].answered();
      if (!isFault(error, "rate-limit")) throw error;
      const retryAfter = Number(reply.headers["retry-after"]) * SECOND;
      if (retryAfter <= LONGEST_RETRY_AFTER) return { error, retryAfter };
      token.barred[api] = error;
      throw error;
    }
  }

  private noteTime({ headers }: Reply): void {
    const skew = Date.parse(headers.date ?? "") - this.surroundings.now();
    if (!Number.isNaN(skew)) this.clockSkew = Math.abs(skew) > MINUTE ? skew : 0;
  }

  /** Gives an error in place of the reply where the connection failed quickly enough to try again. */
  private async send({ api, token, request, divisible }: Call<unknown>): Promise<Reply | GitHubError> {
    const health = this.health[api];
    const ensureWanted = () => {
      if (token.barred[api]) throw token.barred[api];
      health.ensureUp();
      if (this.stop.aborted) throw faults.outOfTime();
    };
    const headers = { ...request.headers, authorization: `Bearer ${token.value}` };
    const exchange = async () => {
      const reply = await this.transport({ ...request, headers, timeout: TIMEOUT, signal: health.signal });
      // At once, before the next request in line leaves.
      if (reply.status === 401) token.refuse();
      return reply;
    };
    try {
      return await this.pacer.run(request.url, exchange, ensureWanted);
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      ensureWanted();
      const fault = faults.unavailable(error.message);
      if (error.fault === "unreachable" || error.fault === "cut") return fault;
      if (error.fault !== "timeout") throw fault;
      health.timedOut(fault);
      throw divisible ? faults.tooHeavy() : fault;
    }
  }
}

function readQuery(reply: Reply, token: Token): QueryResult {
  const { data, errors } = queryResultOf(reply.data);
  const placed = errors.map((error) => ({ path: error.path ?? [], error: faultOfQuery(error, token) }));
  const general = placed.find(({ path }) => path.length === 0 || !data);
  if (general) throw general.error;
  if (!data) throw garbled();
  const viewer = user.safeParse(data.viewer).data;
  if (viewer) token.login = Promise.resolve(viewer.login);
  return { data, errors: placed };
}
