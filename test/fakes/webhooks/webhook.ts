import type { Fault } from "../faults.ts";
import { FakeServer } from "../server.ts";

/** A message as its reader sees it. */
export interface Posted {
  /** Without markup. */
  text: string;
  silent: boolean;
  links: string[];
  /** Whom it pinged. */
  mentions: string[];
}

/** A service that takes messages at one secret address. */
export abstract class FakeWebhook extends FakeServer {
  readonly messages: Posted[] = [];
  protected abstract readonly path: string;

  get address(): string {
    return this.url + this.path;
  }

  /** The service's own answer to a client that is too fast. */
  abstract tooManyRequests(seconds: number): Fault;
}

// biome-ignore lint/suspicious/noExplicitAny: each service checks its own fields
export function parseBody(body: string): any {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
