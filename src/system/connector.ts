import type { Socket } from "node:net";
import { buildConnector } from "undici";

/** Past this, something on the way may have dropped the connection without a word. */
const LONGEST_IDLE = 4000;

/** Opens undici's connections, and can open one before its request is ready. */
export class Connector {
  // Node's 250 ms for each address is too short for a slow link.
  static readonly options = { autoSelectFamilyAttemptTimeout: 2500 } as buildConnector.BuildOptions;
  private readonly open = buildConnector(Connector.options);
  private readonly early = new Map<string, { socket: Socket; since: number }>();
  private readonly sockets = new Set<Socket>();

  readonly connect: buildConnector.connector = (options, callback) => {
    const origin = `${options.protocol}//${options.host}`;
    const { socket, since = 0 } = this.early.get(origin) ?? {};
    this.early.delete(origin);
    if (socket?.writable && performance.now() - since < LONGEST_IDLE) queueMicrotask(() => callback(null, socket));
    else this.track(options, callback);
  };

  connectEarly({ origin, protocol, host, hostname, port }: URL): void {
    this.track({ protocol, host, hostname, port }, (_error, socket) => {
      if (socket) this.early.set(origin, { socket, since: performance.now() });
    });
  }

  /** Also ends attempts that are still waiting, which would keep the process alive. */
  close(): void {
    for (const socket of this.sockets) socket.destroy(new Error("closed"));
  }

  private track(...parameters: Parameters<buildConnector.connector>): void {
    // It gives the socket, though its type does not say so.
    const socket = this.open(...parameters) as unknown as Socket;
    this.sockets.add(socket.once("close", () => this.sockets.delete(socket)));
  }
}
