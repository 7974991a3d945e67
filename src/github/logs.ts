import { MINUTE } from "../system/duration.ts";
import type { Http, HttpStream } from "../system/http.ts";
import type { GitHub } from "./client.ts";
import { ownerOf } from "./names.ts";

const MEGABYTE = 1024 * 1024;
const LONGEST_LOG = 64 * MEGABYTE;
/** How much of a longer log is read. */
const END = 4 * MEGABYTE;

/** GitHub will not give this log, and asking again soon would change nothing. */
export class LogRefused extends Error {}

export interface LogRequest {
  repo: string;
  job: number;
  signal: AbortSignal;
  /** For a log that was too slow to read whole. */
  onlyEnd: boolean;
}

/** A job's log as it arrives. Throws where it is not to be had, or does not arrive whole. */
export async function* readJobLog(http: Http, github: GitHub, request: LogRequest): AsyncIterable<Buffer> {
  const get = (url: string, headers = {}) =>
    http.open({ url, headers: { "user-agent": "heartbeat", ...headers }, timeout: MINUTE, signal: request.signal });
  // The link is its own permission, so these requests carry no token.
  const link = await findLink(github, request, get);
  let log = await get(link);
  const size = Number(log.headers["content-length"]);
  if (log.status === 200 && size > (request.onlyEnd ? END : LONGEST_LOG)) {
    log.close();
    // The host ignores a range that counts from the end.
    log = await get(link, { range: `bytes=${size - END}-${size - 1}` });
  }
  if (log.status !== 200 && log.status !== 206) throw faultOf(log);
  yield* log.status === 206 ? fromNextLine(log.body) : log.body;
}

async function findLink(
  github: GitHub,
  { repo, job }: LogRequest,
  get: (url: string, headers: object) => Promise<HttpStream>,
): Promise<string> {
  const token = await github.tokenFor(ownerOf(repo));
  if (token.barred.REST) throw token.barred.REST;
  const headers = { authorization: `Bearer ${token.value}` };
  let reply = await get(`${github.apiUrl}/repos/${repo}/actions/jobs/${job}/logs`, headers);
  const moved = reply.status === 301 ? reply.headers.location : undefined;
  // A repository that was renamed.
  if (moved?.startsWith(`${github.apiUrl}/`)) {
    reply.close();
    reply = await get(moved, headers);
  }
  if (reply.status !== 302 || !reply.headers.location) throw faultOf(reply);
  reply.close();
  return new URL(reply.headers.location, github.apiUrl).href;
}

function faultOf({ status, headers, close }: HttpStream): Error {
  close();
  if (status === 404 || status === 410) return new LogRefused("it has expired, or GitHub has none");
  const isLimit = status === 429 || "retry-after" in headers || headers["x-ratelimit-remaining"] === "0";
  if (isLimit) return new Error("GitHub's rate limit asks for a pause");
  if (status === 401 || status === 403) return new LogRefused("GitHub refused it; the token needs to read Actions");
  return new Error(`GitHub answered with status ${status}`);
}

/** A range starts in the middle of a line, and so perhaps of a secret. */
async function* fromNextLine(bytes: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let hasStarted = false;
  for await (const chunk of bytes) {
    const start: number = hasStarted ? 0 : chunk.indexOf("\n");
    hasStarted = start !== -1;
    if (hasStarted) yield chunk.subarray(start);
  }
}
