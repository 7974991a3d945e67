import { gunzipSync } from "node:zlib";
import { errorCode, errorMessage } from "./errors.ts";
import { directRoute } from "./routes/direct.ts";
import { proxiedRoute } from "./routes/proxied.ts";
import type { Proxies, Route } from "./routes/types.ts";
import { anySignal } from "./signals.ts";

const MAX_REPLY_MEGABYTES = 32;
const MAX_REPLY_BYTES = MAX_REPLY_MEGABYTES * 1024 * 1024;
const MAX_REDIRECTS = 3;
const REDIRECTS = [301, 302, 307, 308];
const CUT_CODES = ["UND_ERR_RES_CONTENT_LENGTH_MISMATCH", "UND_ERR_SOCKET", "ECONNRESET", "EPIPE"];

export type { Proxies };

export interface HttpRequest {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** For the whole exchange, to the last byte, so that a slow drip ends too. */
  timeout: number;
  signal?: AbortSignal;
}

export interface HttpReply {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  text: string;
}

/** A reply whose body is still on its way. Read it to its end, or close it. */
export interface HttpStream extends Omit<HttpReply, "text"> {
  /** Throws an HttpError where the rest does not arrive. */
  body: AsyncIterable<Buffer>;
  close(): void;
}

export type HttpFault = "unreachable" | "timeout" | "aborted" | "cut" | "too-large" | "redirected";

/** No whole reply arrived. The message names the host alone, because a URL can hold a token. */
export class HttpError extends Error {
  constructor(
    readonly fault: HttpFault,
    message: string,
  ) {
    super(message);
  }
}

export interface Http {
  /** Gives the whole reply, whatever its status, or throws an HttpError. */
  send(request: HttpRequest): Promise<HttpReply>;
  /** Gives the reply as it arrives, with no limit on its size. It follows no redirect. */
  open(request: HttpRequest): Promise<HttpStream>;
  /** Gets the handshake with a host out of the way while other work goes on. */
  connectEarly(url: string): void;
  close(): Promise<void>;
}

export function createHttp(proxies: Proxies): Http {
  const route = proxies.httpProxy || proxies.httpsProxy ? proxiedRoute(proxies) : directRoute();
  const open = (outgoing: HttpRequest) => openStream(route, outgoing);
  return {
    open,
    send: (outgoing) => send(open, outgoing),
    connectEarly: (url) => route.connectEarly(new URL(url)),
    close: route.close,
  };
}

async function send(open: Http["open"], outgoing: HttpRequest): Promise<HttpReply> {
  const deadline = performance.now() + outgoing.timeout;
  const headers = { ...outgoing.headers, "accept-encoding": "gzip" };
  let url = new URL(outgoing.url);
  for (let hops = 0; ; hops++) {
    const stream = await open({ ...outgoing, url: url.href, headers, timeout: deadline - performance.now() });
    const reply = { status: stream.status, headers: stream.headers, text: await readWhole(stream, url.host) };
    const { location } = reply.headers;
    if (!location || !REDIRECTS.includes(reply.status) || !URL.canParse(location, url.href)) return reply;
    const next = new URL(location, url);
    // Every request carries a secret, so none follows a redirect to another host.
    if (next.origin !== url.origin || hops === MAX_REDIRECTS) {
      throw new HttpError("redirected", `${url.host} redirected to ${next.host}, which was not followed`);
    }
    url = next;
  }
}

async function readWhole({ headers, body }: HttpStream, host: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw tooLarge(host);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  if (headers["content-encoding"] !== "gzip" || size === 0) return bytes.toString();
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_REPLY_BYTES }).toString();
  } catch (error) {
    throw errorCode(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge(host) : cutShort(host);
  }
}

async function openStream(route: Route, outgoing: HttpRequest): Promise<HttpStream> {
  const { method = "GET", headers, body } = outgoing;
  const url = new URL(outgoing.url);
  const timer = AbortSignal.timeout(Math.max(1, Math.ceil(outgoing.timeout)));
  const signal = outgoing.signal ? anySignal(timer, outgoing.signal) : timer;
  const fail = (error: unknown): never => {
    if (outgoing.signal?.aborted) throw new HttpError("aborted", `time ran out while waiting for ${url.host}`);
    if (signal.aborted) throw new HttpError("timeout", `${url.host} did not answer in time`);
    throw nameFault(error, url.host, route.hasProxy);
  };
  const reply = await untilAborted(route.request(url, { method, headers, body, signal }), signal).catch(fail);
  // A body that is closed unread reports that as an error.
  reply.body.on("error", () => {});
  async function* chunks() {
    try {
      yield* reply.body;
      // A body without a length ends with its connection, also where that was ended from here.
      signal.throwIfAborted();
    } catch (error) {
      fail(error);
    }
  }
  return {
    status: reply.status,
    headers: Object.fromEntries(Object.entries(reply.headers).map(([name, value]) => [name, String(value)])),
    body: chunks(),
    close: () => void reply.body.destroy(),
  };
}

/** undici heeds a signal only once it has a connection, which a silent proxy or firewall never gives it. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

function nameFault(error: unknown, host: string, hasProxy: boolean): HttpError {
  const refusal = /^Proxy (?:response|Authentication Required) \((\d+)\)/.exec(errorMessage(error))?.[1];
  if (refusal) return new HttpError("unreachable", `${host} could not be reached: the proxy answered ${refusal}`);
  const code = errorCode(error);
  if (code && CUT_CODES.includes(code)) return cutShort(host);
  const place = hasProxy ? `${host} or the proxy` : host;
  return new HttpError("unreachable", `${place} could not be reached${code ? ` (${code})` : ""}`);
}

function tooLarge(host: string): HttpError {
  return new HttpError("too-large", `${host} sent a reply over the limit of ${MAX_REPLY_MEGABYTES} MB`);
}

function cutShort(host: string): HttpError {
  return new HttpError("cut", `${host} cut its reply short`);
}
