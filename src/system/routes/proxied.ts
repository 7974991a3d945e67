import type { Socket } from "node:net";
import type { Dispatcher } from "undici";
import { UserError } from "../errors.ts";
import { type Proxies, type Route, SOCKET_OPTIONS } from "./types.ts";

/** undici knows tunnels, a proxy's password and NO_PROXY. It is slow to start, so only this route loads it. */
export function proxiedRoute(proxies: Proxies): Route {
  if (![proxies.httpProxy, proxies.httpsProxy].every(isProxyAddress)) {
    throw new UserError("HTTPS_PROXY or HTTP_PROXY is not a proxy address.", {
      mend: "Write it like http://proxy.example.com:8080.",
    });
  }
  const sockets = new Set<Socket>();
  let dispatcher: Promise<Dispatcher> | undefined;
  return {
    hasProxy: true,
    async request(url, options) {
      dispatcher ??= createDispatcher(proxies, sockets);
      const reply = await (await dispatcher).request({
        ...options,
        origin: url.origin,
        path: url.pathname + url.search,
      });
      return { status: reply.statusCode, headers: reply.headers, body: reply.body };
    },
    connectEarly() {},
    async close() {
      await (await dispatcher)?.destroy();
      for (const socket of sockets) socket.destroy(new Error("closed"));
    },
  };
}

function isProxyAddress(address: string): boolean {
  if (!address) return true;
  try {
    const { protocol, username, password, pathname, search, hash } = new URL(address);
    // It throws at a % that escapes nothing.
    decodeURIComponent(`${username}:${password}`);
    return /^(https?|socks5?):$/.test(protocol) && /^\/?$/.test(pathname + search + hash);
  } catch {
    return false;
  }
}

async function createDispatcher(proxies: Proxies, sockets: Set<Socket>): Promise<Dispatcher> {
  const { buildConnector, EnvHttpProxyAgent } = await import("undici");
  const options = SOCKET_OPTIONS as Parameters<typeof buildConnector>[0];
  const open = buildConnector(options);
  const connect: typeof open = (...parameters) => {
    // It gives the socket, though its type does not say so.
    const socket = open(...parameters) as unknown as Socket;
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  };
  return new EnvHttpProxyAgent({ ...proxies, connect, proxyTls: options });
}
