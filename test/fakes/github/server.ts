import type { Reply, Request } from "../exchange.ts";
import { FakeServer } from "../server.ts";
import { Access, type AccessOptions, type Quota } from "./access.ts";
import { restError, secondaryLimit } from "./errors.ts";
import { answerGraphql } from "./graphql/answer.ts";
import { busiestMinute, type Load } from "./load.ts";
import { answerRest } from "./rest/answer.ts";
import type { Repo, RepoOptions } from "./world/repo.ts";
import { World } from "./world/world.ts";

const REST_LATENCY = 280;

export class FakeGitHub extends FakeServer {
  readonly world = new World(this.clock);
  readonly token = "ghp_plantedGitHubSecret0123456789abcdefg";
  private readonly tokens = new Map<string, Access>();
  /** The rights and quotas of `token`. */
  readonly access = this.addToken(this.token);
  /** Answer only at Enterprise Server's paths. */
  enterprise = false;
  /** The REST API version that heartbeat asks for is no longer served. */
  versionRetired = false;
  maxConcurrency = 100;
  /** Quota used since `clearLog`, by all tokens. */
  spent = { rest: 0, points: 0 };

  get apiUrl(): string {
    return this.url + this.restPrefix;
  }

  private get restPrefix(): string {
    return this.enterprise ? "/api/v3" : "";
  }

  /** Gives the repository, making it if need be. */
  repo(fullName: string, options?: RepoOptions): Repo {
    return this.world.repo(fullName, options);
  }

  addToken(token: string, options: AccessOptions = {}): Access {
    const access = Object.assign(new Access(token, this.clock), options);
    this.tokens.set(token, access);
    return access;
  }

  busiestMinute(): Load {
    return busiestMinute(this.requests);
  }

  override clearLog(): void {
    super.clearLog();
    this.spent = { rest: 0, points: 0 };
  }

  protected respond(request: Request): Reply {
    const reply = this.route(request);
    const date = new Date(this.clock.now()).toUTCString();
    return { latency: REST_LATENCY, ...reply, headers: { date, ...reply.headers } };
  }

  private route(request: Request): Reply {
    const { authorization, "user-agent": userAgent, "x-github-api-version": version = "2022-11-28" } = request.headers;
    if (!userAgent) return restError(403, "Request forbidden by administrative rules. Send a User-Agent header.");
    if (version !== "2022-11-28") return restError(400, "The API version is not supported.");
    if (!authorization) return restError(401, "Requires authentication");
    const access = this.tokens.get(authorization.replace(/^(token|bearer) /i, ""));
    if (!access?.isValid) return restError(401, "Bad credentials");
    if (this.inFlight > this.maxConcurrency) return secondaryLimit({ retryAfter: 60 });

    const { world, restPrefix } = this;
    if (request.method === "POST" && request.path === (this.enterprise ? "/api/graphql" : "/graphql")) {
      return this.charge("points", access, access.graphql, answerGraphql(request, world, access));
    }
    if (request.method !== "GET" || !request.path.startsWith(restPrefix)) return restError(404, "Not Found");
    if (this.versionRetired) return restError(410, "Gone");
    const base = `http://${request.headers.host}${restPrefix}`;
    const call = { request, world, access, base, path: request.path.slice(restPrefix.length) };
    return this.charge("rest", access, access.rest, answerRest(call));
  }

  private charge(kind: "rest" | "points", access: Access, quota: Quota, reply: Reply & { cost: number }): Reply {
    quota.remaining -= reply.cost;
    this.spent[kind] += reply.cost;
    return { ...reply, headers: { ...access.headers(), ...quota.headers(), ...reply.headers } };
  }
}
