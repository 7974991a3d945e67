import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { MINUTE, SECOND } from "../system/duration.ts";

// GitHub allows 100 requests at once, 900 a minute to one endpoint, and about 90 s of summed response time a minute.
const AT_ONCE = 40;
const REQUESTS_A_MINUTE = 850;
const RESPONSE_TIME_A_MINUTE = 85 * SECOND;
const LOOK_AGAIN_AFTER = 100;

/** Keeps requests inside GitHub's secondary limits. */
export class Pacer {
  private readonly limit = pLimit(AT_ONCE);
  private readonly lastMinute: { endpoint: string; endedAt: number; duration: number }[] = [];
  private readonly requestsTo = new Map<string, number>();
  private readonly fastest = new Map<string, number>();
  private responseTime = 0;
  private running = 0;

  /** Runs `request` once there is room. `ensureWanted` throws to end the wait. */
  run<T>(url: string, request: () => Promise<T>, ensureWanted: () => void): Promise<T> {
    const endpoint = url.replace(/^\/repos\/[^/]+\/[^/]+|\/[\da-f]*\d[\da-f]*\b|\?.*/g, "");
    return this.limit(async () => {
      ensureWanted();
      while (!this.hasRoom(endpoint)) {
        await sleep(LOOK_AGAIN_AFTER);
        ensureWanted();
      }
      return this.measure(endpoint, request);
    });
  }

  /** A request that got no answer is not charged: a dead network must not also cost a minute's wait. */
  private async measure<T>(endpoint: string, request: () => Promise<T>): Promise<T> {
    const startedAt = performance.now();
    const loop = performance.eventLoopUtilization();
    this.running++;
    try {
      const reply = await request();
      const endedAt = performance.now();
      const fastest = Math.min(endedAt - startedAt, this.fastest.get(endpoint) ?? Number.POSITIVE_INFINITY);
      this.fastest.set(endpoint, fastest);
      // On a busy machine replies wait to be read, and that is not GitHub's time.
      const duration = Math.max(fastest, endedAt - startedAt - performance.eventLoopUtilization(loop).active);
      this.lastMinute.push({ endpoint, endedAt, duration });
      this.charge(endpoint, 1, duration);
      return reply;
    } finally {
      this.running--;
    }
  }

  private hasRoom(endpoint: string): boolean {
    const { lastMinute } = this;
    while (lastMinute[0] && lastMinute[0].endedAt < performance.now() - MINUTE) {
      this.charge(lastMinute[0].endpoint, -1, -lastMinute[0].duration);
      lastMinute.shift();
    }
    const unanswered = this.running + 1;
    const typicalDuration = this.responseTime / Math.max(1, lastMinute.length);
    return (
      (this.requestsTo.get(endpoint) ?? 0) + unanswered <= REQUESTS_A_MINUTE &&
      this.responseTime + unanswered * typicalDuration <= RESPONSE_TIME_A_MINUTE
    );
  }

  private charge(endpoint: string, requests: number, duration: number): void {
    this.requestsTo.set(endpoint, (this.requestsTo.get(endpoint) ?? 0) + requests);
    this.responseTime += duration;
  }
}
