import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { MINUTE, SECOND } from "../system/duration.ts";

// GitHub allows 100 requests at once, 900 a minute to one endpoint, and about 90 s of summed response time a minute,
// of which 60 s for GraphQL.
const AT_ONCE = 48;
const REQUESTS_A_MINUTE = 850;
const RESPONSE_TIME_A_MINUTE = 83 * SECOND;
const GRAPHQL_TIME_A_MINUTE = 55 * SECOND;
const LOOK_AGAIN_AFTER = 100;

interface Endpoint {
  /** Those of the last minute, answered or not. */
  requests: number;
  responseTime: number;
  mostResponseTime: number;
  fastest: number;
  latest: number;
}

/** Keeps requests inside GitHub's secondary limits. */
export class Pacer {
  private readonly limit = pLimit(AT_ONCE);
  private readonly endpoints = new Map<string, Endpoint>();
  private readonly lastMinute: { endpoint: Endpoint; endedAt: number; duration: number }[] = [];
  /** That of the last minute's requests, and what those under way are expected to take. */
  private responseTime = 0;

  /** Runs `request` once there is room. `ensureWanted` throws to end the wait. */
  run<T>(url: string, request: () => Promise<T>, ensureWanted: () => void): Promise<T> {
    const endpoint = this.endpointOf(url);
    return this.limit(async () => {
      ensureWanted();
      while (!this.hasRoom(endpoint)) {
        await sleep(LOOK_AGAIN_AFTER);
        ensureWanted();
      }
      return this.measure(endpoint, request);
    });
  }

  private endpointOf(url: string): Endpoint {
    const name = url.replace(/^\/repos\/[^/]+\/[^/]+|\/[\da-f]*\d[\da-f]*\b|\?.*/g, "");
    const endpoint = this.endpoints.get(name) ?? {
      requests: 0,
      responseTime: 0,
      mostResponseTime: name.endsWith("/graphql") ? GRAPHQL_TIME_A_MINUTE : RESPONSE_TIME_A_MINUTE,
      fastest: Number.POSITIVE_INFINITY,
      latest: SECOND,
    };
    this.endpoints.set(name, endpoint);
    return endpoint;
  }

  private hasRoom(endpoint: Endpoint): boolean {
    const { lastMinute } = this;
    while (lastMinute[0] && lastMinute[0].endedAt < performance.now() - MINUTE) {
      this.charge(lastMinute[0].endpoint, -1, -lastMinute[0].duration);
      lastMinute.shift();
    }
    return (
      endpoint.requests < REQUESTS_A_MINUTE &&
      endpoint.responseTime + endpoint.latest <= endpoint.mostResponseTime &&
      this.responseTime + endpoint.latest <= RESPONSE_TIME_A_MINUTE
    );
  }

  /** A request that got no answer is not charged: a dead network must not also cost a minute's wait. */
  private async measure<T>(endpoint: Endpoint, request: () => Promise<T>): Promise<T> {
    const startedAt = performance.now();
    const loop = performance.eventLoopUtilization();
    const expected = endpoint.latest;
    this.charge(endpoint, 1, expected);
    const reply = await request().finally(() => this.charge(endpoint, -1, -expected));

    const endedAt = performance.now();
    endpoint.fastest = Math.min(endpoint.fastest, endedAt - startedAt);
    // On a busy machine replies wait to be read, and that is not GitHub's time.
    endpoint.latest = Math.max(endpoint.fastest, endedAt - startedAt - performance.eventLoopUtilization(loop).active);
    this.lastMinute.push({ endpoint, endedAt, duration: endpoint.latest });
    this.charge(endpoint, 1, endpoint.latest);
    return reply;
  }

  private charge(endpoint: Endpoint, requests: number, duration: number): void {
    endpoint.requests += requests;
    endpoint.responseTime += duration;
    this.responseTime += duration;
  }
}
