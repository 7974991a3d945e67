import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { type Duplex, pipeline } from "node:stream";

/** A forward proxy, by tunnel or by absolute URL, that passes traffic only to the given fakes. */
export class FakeProxy {
  /** The `host:port` of everything it was asked for. */
  readonly targets: string[] = [];
  /** When set, the `user:password` that clients must give. */
  credentials: string | undefined;
  private readonly tunnels = new Set<Duplex>();
  private readonly server = createServer((incoming, response) => this.forward(incoming, response));

  constructor(private readonly upstreams: { port: number }[]) {
    this.server.on("connect", (incoming, client) => this.tunnel(incoming, client));
  }

  get url(): string {
    const login = this.credentials ? `${this.credentials}@` : "";
    return `http://${login}127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async start(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  async stop(): Promise<void> {
    this.server.close();
    this.server.closeAllConnections();
    for (const tunnel of this.tunnels) tunnel.destroy();
    await once(this.server, "close");
  }

  private admit(target: string, { headers }: IncomingMessage): number {
    this.targets.push(target);
    if (this.credentials && headers["proxy-authorization"] !== `Basic ${btoa(this.credentials)}`) return 407;
    return this.upstreams.some(({ port }) => target === `127.0.0.1:${port}`) ? 200 : 403;
  }

  private tunnel(incoming: IncomingMessage, client: Duplex): void {
    const target = new URL(`http://${incoming.url}`);
    const status = this.admit(target.host, incoming);
    this.tunnels.add(client.on("error", () => client.destroy()));
    client.write(`HTTP/1.1 ${status} Proxy\r\n\r\n`);
    if (status === 200) pipeline(client, connect(Number(target.port), target.hostname), client, () => {});
    else client.end();
  }

  private forward(incoming: IncomingMessage, response: ServerResponse): void {
    const target = new URL(incoming.url ?? "/", "http://127.0.0.1");
    const status = this.admit(target.host, incoming);
    if (status !== 200) {
      response.writeHead(status).end();
      return;
    }
    const upstream = request(target, { method: incoming.method, headers: incoming.headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
    });
    incoming.pipe(upstream.on("error", () => response.destroy()));
  }
}
