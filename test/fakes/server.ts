import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo, ListenOptions, Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Clock } from "./clock.ts";
import { type Reply, type Request, readRequest } from "./exchange.ts";
import { answerNormally, type Fault } from "./faults.ts";

/** A part of the path and query, a pattern for them, or any test of the request. */
export type Matcher = string | RegExp | ((request: Request) => boolean);

export interface ServerOptions {
  clock?: Clock;
  /** Answer as slowly as the real service does. */
  latency?: boolean;
}

interface Rule {
  fault: Fault;
  on: Matcher;
  skip: number;
  times: number;
}

const CONNECTION_LATENCY = 60;

/** What every fake shares: a loopback listener, a request log, modelled latency and injected faults. */
export abstract class FakeServer {
  readonly clock: Clock;
  latency: boolean;
  requests: Request[] = [];
  peakConcurrency = 0;
  port = 0;
  protected inFlight = 0;
  private rules: Rule[] = [];
  private listeners: Server[] = [];
  private readonly neighbours = new Map<unknown, Promise<FakeServer>>();
  private readonly hooks = new Set<(request: Request) => unknown>();
  private readonly connectedAt = new WeakMap<Socket, number>();

  constructor({ clock = new Clock(), latency = false }: ServerOptions = {}) {
    this.clock = clock;
    this.latency = latency;
  }

  protected abstract respond(request: Request): Reply | Promise<Reply>;

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  async start(): Promise<this> {
    const listener = await this.listen({ host: "127.0.0.1", port: this.port });
    this.port = (listener.address() as AddressInfo).port;
    return this;
  }

  /** Also answers on a Unix socket, for clients that cannot be given a URL. */
  async listenOnSocket(path: string): Promise<void> {
    await this.listen({ path });
  }

  /** Another host of the same service, on its own port. It starts when first asked for, and stops with this one. */
  neighbour<Fake extends FakeServer>(Kind: new (options: ServerOptions) => Fake): Promise<Fake> {
    const started = this.neighbours.get(Kind) ?? new Kind({ clock: this.clock, latency: this.latency }).start();
    this.neighbours.set(Kind, started);
    return started as Promise<Fake>;
  }

  /** Connections are refused from now on, until `start` opens the same port again. */
  async stop(): Promise<void> {
    for (const listener of this.listeners.splice(0)) {
      listener.close();
      listener.closeAllConnections();
      await once(listener, "close");
    }
    for (const neighbour of this.neighbours.values()) await (await neighbour).stop();
    this.neighbours.clear();
  }

  /** Of the requests matching `on`, lets `skip` through and then applies the fault `times` times. */
  fail(fault: Fault, { on = "", skip = 0, times = Number.POSITIVE_INFINITY }: Partial<Omit<Rule, "fault">> = {}): void {
    this.rules.push({ fault, on, skip, times });
  }

  heal(): void {
    this.rules = [];
  }

  /** Runs, and is awaited, before each request is acted on. Returns a function that removes the hook. */
  onRequest(hook: (request: Request) => unknown): () => void {
    this.hooks.add(hook);
    return () => this.hooks.delete(hook);
  }

  /** Resolves when the next matching request arrives. */
  nextRequest(on: Matcher = ""): Promise<Request> {
    return new Promise((resolve) => {
      const remove = this.onRequest((request) => {
        if (!matches(on, request)) return;
        remove();
        resolve(request);
      });
    });
  }

  requestsTo(on: Matcher): Request[] {
    return this.requests.filter((request) => matches(on, request));
  }

  clearLog(): void {
    this.requests = [];
    this.peakConcurrency = 0;
  }

  private async listen(address: ListenOptions): Promise<Server> {
    const listener = createServer({ keepAliveTimeout: 60_000 }, async (incoming, response) => {
      // A client that is killed while sending has made no request.
      const request = await readRequest(incoming, this.clock.now()).catch(() => undefined);
      if (request) await this.handle(request, incoming, response);
    });
    listener.on("connection", (socket) => this.connectedAt.set(socket, performance.now()));
    await once(listener.listen(address), "listening");
    this.listeners.push(listener);
    return listener;
  }

  private async handle(request: Request, { socket }: IncomingMessage, response: ServerResponse): Promise<void> {
    const started = performance.now();
    const connecting = Math.max(0, (this.connectedAt.get(socket) ?? started) + CONNECTION_LATENCY - started);
    this.record(request, response, started);
    for (const hook of this.hooks) await hook(request);

    const answer = async () => {
      const reply = await this.respond(request);
      if (reply.locate) reply.headers = { ...reply.headers, location: await reply.locate(this) };
      // The fake's own computing counts towards the modelled time.
      const remaining = started + connecting + (reply.latency ?? 0) - performance.now();
      if (this.latency && remaining > 0) await sleep(remaining);
      return reply;
    };
    await this.faultFor(request)({ request, response, answer });
  }

  private record(request: Request, response: ServerResponse, started: number): void {
    this.requests.push(request);
    this.peakConcurrency = Math.max(this.peakConcurrency, ++this.inFlight);
    response.once("close", () => {
      this.inFlight--;
      request.duration = performance.now() - started;
      if (response.headersSent) request.status = response.statusCode;
    });
  }

  private faultFor(request: Request): Fault {
    for (const rule of this.rules) {
      if (matches(rule.on, request) && rule.skip-- <= 0 && rule.times-- > 0) return rule.fault;
    }
    return answerNormally;
  }
}

function matches(matcher: Matcher, request: Request): boolean {
  if (typeof matcher === "string") return request.url.includes(matcher);
  return matcher instanceof RegExp ? matcher.test(request.url) : matcher(request);
}
