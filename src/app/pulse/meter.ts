import type { Http, HttpReply } from "../../system/http.ts";
import type { Quota } from "./share.ts";

/** Counts the quota that requests to GitHub spend. `signal` fires when that reaches `most`. */
export function meter(http: Http, most: Quota): { http: Http; spent: Quota; signal: AbortSignal } {
  const spent = { requests: 0, points: 0 };
  const limit = new AbortController();
  const send: Http["send"] = async (request) => {
    const reply = await http.send(request);
    if (request.method === "POST") spent.points += pointsOf(reply);
    else if (reply.status !== 304) spent.requests++;
    if (spent.requests >= most.requests || spent.points >= most.points) limit.abort();
    return reply;
  };
  return { http: { ...http, send }, spent, signal: limit.signal };
}

function pointsOf({ text }: HttpReply): number {
  return Number(/"rateLimit":\s*\{\s*"cost":\s*(\d+)/.exec(text)?.[1] ?? 1);
}
