import { Octokit } from "@octokit/rest";
import type { Http } from "../system/http.ts";

const API_VERSION = "2022-11-28";

export interface Outgoing {
  method: "GET" | "POST";
  /** A path below the API's root, or a whole address. */
  url: string;
  headers: Record<string, string>;
  data?: object;
  timeout: number;
  signal: AbortSignal;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  /** Parsed JSON, or the text of a body that is none. */
  data: unknown;
}

/** Gives GitHub's reply, whatever its status, or throws an HttpError. */
export type Transport = (outgoing: Outgoing) => Promise<Reply>;

/**
 * Octokit builds each request and explains each refusal. Its retry and throttling plugins can wait an hour, so client.ts
 * does that work. package.json holds Octokit's parts at the last versions whose own dependencies run on Node 20.
 */
export function createTransport(http: Http, baseUrl: string): Transport {
  const ignore = () => {};
  const log = { debug: ignore, info: ignore, warn: ignore, error: ignore };
  const octokit = new Octokit({ baseUrl, userAgent: "heartbeat", log, request: { log } });

  return async ({ timeout, signal, ...outgoing }) => {
    const fetch = async (url: string, init: { method: string; headers: Record<string, string>; body?: string }) => {
      const { status, headers, text } = await http.send({ ...init, url, timeout, signal });
      const read = async () => text;
      return { url, status, headers: new Map(Object.entries(headers)), body: text, text: read, arrayBuffer: read };
    };
    // Octokit's own parsing takes a cut body for an empty success, and is several times slower.
    const request = { fetch, parseSuccessResponseBody: false };
    const headers = { ...outgoing.headers, "x-github-api-version": API_VERSION };
    try {
      const reply = await octokit.request({ ...outgoing, headers, request });
      return { status: reply.status, headers: reply.headers as Reply["headers"], data: parseJson(reply.data) };
    } catch (error) {
      const { response, cause } = error as { response?: Reply; cause?: unknown };
      if (response) return response;
      throw cause ?? error;
    }
  };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
