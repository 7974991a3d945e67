import { MINUTE, SECOND } from "../clock.ts";
import type { Request } from "../exchange.ts";

export interface Load {
  /** GitHub allows 900 a minute. */
  requestsToOneEndpoint: number;
  /** GitHub allows about 90 a minute. */
  responseSeconds: number;
  /** Of those, GraphQL may have 60. */
  graphqlSeconds: number;
}

/** The highest load of any 60 seconds. */
export function busiestMinute(requests: Request[]): Load {
  const endpoints = [...new Set(requests.map(endpointOf))];
  const counts = endpoints.map((endpoint) => peakSum(requests, (request) => Number(endpointOf(request) === endpoint)));
  return {
    requestsToOneEndpoint: Math.max(0, ...counts),
    responseSeconds: peakSum(requests, ({ duration = 0 }) => duration / SECOND),
    graphqlSeconds: peakSum(requests, ({ method, duration = 0 }) => (method === "POST" ? duration / SECOND : 0)),
  };
}

function endpointOf({ path }: Request): string {
  return path.replace(/\/repos\/[^/]+\/[^/]+/, "/repos").replace(/\/[\da-f]*\d[\da-f]*(?=\/|$)/g, "/id");
}

function peakSum(requests: Request[], weigh: (request: Request) => number): number {
  const window: Request[] = [];
  let sum = 0;
  let peak = 0;
  for (const request of requests) {
    window.push(request);
    sum += weigh(request);
    for (let oldest = window[0]; oldest && oldest.at <= request.at - MINUTE; oldest = window[0]) {
      sum -= weigh(oldest);
      window.shift();
    }
    peak = Math.max(peak, sum);
  }
  return peak;
}
