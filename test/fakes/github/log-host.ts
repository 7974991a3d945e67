import { MINUTE } from "../clock.ts";
import type { Reply, Request } from "../exchange.ts";
import { FakeServer } from "../server.ts";

const LATENCY = 150;

/** The storage host that GitHub sends a log's reader to. `fail` and `requests` work as on any fake. */
export class FakeLogHost extends FakeServer {
  private readonly links: { log: string | Uint8Array; expires: number }[] = [];

  /** Every Authorization header that it was sent. There must be none. */
  get authorizations(): string[] {
    return this.requests.flatMap(({ headers }) => headers.authorization ?? []);
  }

  /** A link that is good for a minute. */
  link(log: string | Uint8Array): string {
    return `${this.url}/job-logs.txt?sig=${this.links.push({ log, expires: this.clock.now() + MINUTE })}`;
  }

  protected respond({ query, headers }: Request): Reply {
    const link = this.links[Number(query.get("sig")) - 1];
    if (!link || link.expires < this.clock.now()) return { status: 403, body: "<Error>AuthenticationFailed</Error>" };
    const log = typeof link.log === "string" ? Buffer.from(link.log) : link.log;
    const reply = { latency: LATENCY, headers: { "content-type": "text/plain" } };
    // A range that counts from the end is ignored.
    const [, first, last] = /^bytes=(\d+)-(\d+)$/.exec(headers.range ?? "") ?? [];
    if (!first) return { ...reply, status: 200, body: log };
    const range = { "content-range": `bytes ${first}-${last}/${log.length}` };
    const body = log.subarray(Number(first), Number(last) + 1);
    return { ...reply, status: 206, headers: { ...reply.headers, ...range }, body };
  }
}
