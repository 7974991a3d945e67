import * as http from "node:http";
import * as https from "node:https";
import * as net from "node:net";
import * as tls from "node:tls";
import { type Route, SOCKET_OPTIONS } from "./types.ts";

/** Past this, something on the way may have dropped a connection without a word. */
const LONGEST_IDLE = 4000;
/** Below GitHub's time limit, so that a host that cannot be reached is not taken for a query that is too heavy. */
const TIME_TO_CONNECT = 10_000;

/** Node's own client, which starts in a fraction of undici's time and memory. */
export function directRoute(): Route {
  const hosts = new Map<string, Host>();
  const hostOf = (url: URL) => {
    const host = hosts.get(url.origin) ?? new Host(url);
    hosts.set(url.origin, host);
    return host;
  };
  return {
    hasProxy: false,
    request: (url, { body, ...options }) =>
      new Promise((resolve, reject) => {
        const sent = http.request(url, { ...options, agent: hostOf(url).agent }, (reply) => {
          resolve({ status: Number(reply.statusCode), headers: reply.headers, body: reply });
        });
        sent.on("error", reject).end(body);
      }),
    connectEarly: (url) => hostOf(url).connectEarly(),
    async close() {
      for (const host of hosts.values()) host.close();
    },
  };
}

/** The connections to one host. One can be opened before its request is ready. */
class Host {
  readonly agent: http.Agent;
  /** Made once, where Node would make one for each connection. */
  private readonly secureContext: tls.SecureContext | undefined;
  private early: { socket: net.Socket; since: number } | undefined;

  constructor(private readonly url: URL) {
    if (url.protocol === "https:") this.secureContext = tls.createSecureContext();
    const agent = new (this.secureContext ? https : http).Agent({ keepAlive: true, timeout: LONGEST_IDLE });
    this.agent = Object.assign(agent, { createConnection: () => this.takeEarly() ?? this.connect() });
  }

  connectEarly(): void {
    // The request that finds it broken opens another, and reports that one's fault.
    this.early ??= { socket: this.connect().on("error", () => {}), since: performance.now() };
  }

  close(): void {
    this.early?.socket.destroy();
    this.agent.destroy();
  }

  private takeEarly(): net.Socket | undefined {
    const { socket, since = 0 } = this.early ?? {};
    this.early = undefined;
    if (socket?.writable && socket.readableLength === 0 && performance.now() - since < LONGEST_IDLE) return socket;
    socket?.destroy();
    return undefined;
  }

  private connect(): net.Socket {
    const { url, secureContext } = this;
    const host = url.hostname.replace(/^\[|\]$/g, "");
    const address = { ...SOCKET_OPTIONS, host, port: Number(url.port || (secureContext ? 443 : 80)) };
    const socket = secureContext
      ? tls.connect({ ...address, secureContext, servername: net.isIP(host) ? undefined : host })
      : net.connect(address);
    const giveUp = () => socket.destroy(Object.assign(new Error("No connection"), { code: "ETIMEDOUT" }));
    const timer = setTimeout(giveUp, TIME_TO_CONNECT);
    for (const event of [secureContext ? "secureConnect" : "connect", "close"]) {
      socket.once(event, () => clearTimeout(timer));
    }
    return socket.setNoDelay();
  }
}
