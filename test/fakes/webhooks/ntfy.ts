import { DAY } from "../clock.ts";
import { json, type Reply, type Request } from "../exchange.ts";
import { type Fault, reply } from "../faults.ts";
import { FakeWebhook } from "./webhook.ts";

const DAILY_MESSAGES = 250;

/** ntfy.sh, with one topic that may be written to. */
export class FakeNtfy extends FakeWebhook {
  protected readonly path = "/planted-topic-0123456789";
  /** While set, the topic needs it. */
  token: string | undefined;
  private readonly times: number[] = [];

  tooManyRequests(seconds: number): Fault {
    return reply(refusal(42901, "limit reached: too many requests", { "retry-after": String(seconds) }));
  }

  protected respond({ method, path, headers, body, at }: Request): Reply {
    if (method !== "POST") return { status: 200, body: "<!doctype html>" };
    if (!/^\/[\w-]{1,64}$/.test(path)) return refusal(40401, "page not found");
    const isAllowed = path === this.path && (!this.token || headers.authorization === `Bearer ${this.token}`);
    if (!isAllowed) return refusal(40301, "forbidden");
    const { priority = "3", click } = headers;
    if (!/^[1-5]$/.test(String(priority))) return refusal(40007, "invalid priority parameter");
    if (Buffer.byteLength(body) >= 4096) return refusal(40014, "invalid request: attachments not allowed");
    if (this.times.filter((time) => at - time < DAY).length >= DAILY_MESSAGES) {
      return refusal(42908, "limit reached: daily message quota reached");
    }
    this.times.push(at);
    const links = body.match(/https?:\/\/\S+/g) ?? [];
    this.messages.push({ text: body || "triggered", silent: Number(priority) <= 2, links, mentions: [] });
    return json(200, { id: `m${this.times.length}`, event: "message", topic: path.slice(1), message: body, click });
  }
}

function refusal(code: number, error: string, headers = {}): Reply {
  const http = Math.floor(code / 100);
  return json(http, { code, http, error }, headers);
}
