import type { Readable } from "node:stream";

/** Node's 250 ms for each of a host's addresses is too short for a slow link. */
export const SOCKET_OPTIONS = { autoSelectFamilyAttemptTimeout: 2500 };

export interface Proxies {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

/** How requests reach their hosts. Limits, redirects and the words for a fault are left to http.ts. */
export interface Route {
  hasProxy: boolean;
  request(
    url: URL,
    options: { method: string; headers?: Record<string, string>; body?: string; signal: AbortSignal },
  ): Promise<{ status: number; headers: object; body: Readable }>;
  connectEarly(url: URL): void;
  /** Also ends attempts to connect, which would keep the process alive. */
  close(): Promise<void>;
}
