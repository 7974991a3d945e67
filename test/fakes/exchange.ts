import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import type { FakeServer } from "./server.ts";

export interface Request {
  method: string;
  /** The path and query, as sent. */
  url: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: string;
  /** When it arrived, by the fake's clock. */
  at: number;
  /** Set once the exchange is over; a request that was never answered has no status. */
  status?: number;
  duration?: number;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
  /** Gives the Location header, for a redirect to one of the server's neighbours. */
  locate?(server: FakeServer): Promise<string>;
  /** How long the real service would take, when latency is modelled. */
  latency?: number;
}

export interface Exchange {
  request: Request;
  response: ServerResponse;
  /** Lets the service act on the request, and gives the reply it would send. */
  answer(): Promise<Reply>;
}

export function json(status: number, value: unknown, headers: Record<string, string> = {}): Reply {
  return {
    status,
    headers: { "content-type": "application/json; charset=utf-8", ...headers },
    body: JSON.stringify(value),
  };
}

export async function readRequest(incoming: IncomingMessage, at: number): Promise<Request> {
  const { method = "GET", url = "/", headers } = incoming;
  const { pathname, searchParams } = new URL(url, "http://127.0.0.1");
  return { method, url, path: pathname, query: searchParams, headers, body: await text(incoming), at };
}

export function writeHead(response: ServerResponse, { status, headers, body = "" }: Reply): void {
  response.writeHead(status, { "content-length": Buffer.byteLength(body), ...headers });
}

export function send(response: ServerResponse, reply: Reply): void {
  writeHead(response, reply);
  response.end(reply.body);
}
