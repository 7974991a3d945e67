import { gunzipSync } from "node:zlib";
import { type Dispatcher, EnvHttpProxyAgent, request } from "undici";
import { Connector } from "./connector.ts";
import { errorCode, errorMessage, UserError } from "./errors.ts";
import { anySignal } from "./signals.ts";

const MAX_REPLY_MEGABYTES = 32;
const MAX_REPLY_BYTES = MAX_REPLY_MEGABYTES * 1024 * 1024;
const MAX_REDIRECTS = 3;
const REDIRECTS = [301, 302, 307, 308];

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
  /** Gets the handshake with a host out of the way while other work goes on. */
  connectEarly(url: string): void;
  close(): Promise<void>;
}

export interface Proxies {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

export function createHttp(proxies: Proxies): Http {
  const hasProxy = Boolean(proxies.httpProxy || proxies.httpsProxy);
  const connector = new Connector();
  const dispatcher = createDispatcher(proxies, connector);
  return {
    send: (outgoing) => send(dispatcher, outgoing, hasProxy),
    connectEarly(url) {
      if (!hasProxy) connector.connectEarly(new URL(url));
    },
    async close() {
      await dispatcher.destroy();
      connector.close();
    },
  };
}

function createDispatcher(proxies: Proxies, { connect }: Connector): Dispatcher {
  try {
    return new EnvHttpProxyAgent({
      ...proxies,
      connect,
      proxyTls: Connector.options,
      maxResponseSize: MAX_REPLY_BYTES,
    });
  } catch {
    throw new UserError("HTTPS_PROXY or HTTP_PROXY is not a proxy address.", {
      mend: "Write it like http://proxy.example.com:8080.",
    });
  }
}

async function send(dispatcher: Dispatcher, outgoing: HttpRequest, hasProxy: boolean): Promise<HttpReply> {
  const timer = AbortSignal.timeout(Math.max(1, Math.ceil(outgoing.timeout)));
  const signal = outgoing.signal ? anySignal(timer, outgoing.signal) : timer;
  let url = new URL(outgoing.url);
  try {
    for (let hops = 0; ; hops++) {
      const reply = await untilAborted(exchange(dispatcher, url, outgoing, signal), signal);
      const { location } = reply.headers;
      if (!location || !REDIRECTS.includes(reply.status)) return reply;
      const next = new URL(location, url);
      // Every request carries a secret, so none follows a redirect to another host.
      if (next.origin !== url.origin || hops === MAX_REDIRECTS) {
        throw new HttpError("redirected", `${url.host} redirected to ${next.host}, which was not followed`);
      }
      url = next;
    }
  } catch (error) {
    if (outgoing.signal?.aborted) throw new HttpError("aborted", `time ran out while waiting for ${url.host}`);
    if (timer.aborted) throw new HttpError("timeout", `${url.host} did not answer in time`);
    throw error instanceof HttpError ? error : nameFault(error, url.host, hasProxy);
  }
}

async function exchange(dispatcher: Dispatcher, url: URL, outgoing: HttpRequest, signal: AbortSignal) {
  const { method = "GET", body } = outgoing;
  const headers = { ...outgoing.headers, "accept-encoding": "gzip" };
  const reply = await request(url, { dispatcher, method, headers, body, signal });
  const bytes = Buffer.from(await reply.body.arrayBuffer());
  const isPacked = reply.headers["content-encoding"] === "gzip" && bytes.length > 0;
  return {
    status: reply.statusCode,
    headers: Object.fromEntries(Object.entries(reply.headers).map(([name, value]) => [name, String(value)])),
    text: (isPacked ? gunzipSync(bytes, { maxOutputLength: MAX_REPLY_BYTES }) : bytes).toString(),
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
  switch (code) {
    case "UND_ERR_RES_EXCEEDED_MAX_SIZE":
    case "ERR_BUFFER_TOO_LARGE":
      return new HttpError("too-large", `${host} sent a reply over the limit of ${MAX_REPLY_MEGABYTES} MB`);
    case "UND_ERR_RES_CONTENT_LENGTH_MISMATCH":
    case "UND_ERR_SOCKET":
    case "ECONNRESET":
    case "EPIPE":
    case "Z_BUF_ERROR":
    case "Z_DATA_ERROR":
      return new HttpError("cut", `${host} cut its reply short`);
    default:
      return new HttpError(
        "unreachable",
        `${host}${hasProxy ? " or the proxy" : ""} could not be reached${code ? ` (${code})` : ""}`,
      );
  }
}
