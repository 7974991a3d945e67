import type { Secrets } from "../../config/secrets.ts";
import type { Line } from "../../report/spans.ts";
import type { HttpReply } from "../../system/http.ts";

export type ServiceName = "ntfy" | "slack" | "discord";

/** How a service writes text, and how much of it goes in one piece. */
export interface Markup {
  /** Only a span's `url` and `role` may take effect: its text stays text. */
  write(line: Line): string;
  sizeOf(text: string): number;
  limit: number;
}

/** One request's worth of a message. */
export interface Post {
  /** In the service's markup, each within its limit. */
  pieces: string[];
  sound: boolean;
  /** For the notification: the message's first line, and its first link. */
  headline: string;
  link?: string;
  /** It may replace the last post with this name. */
  series?: string;
}

/** A service that takes messages at a secret address, and never answers. */
export interface Service {
  name: ServiceName;
  /** For messages: `Slack`. */
  title: string;
  /** The variable that holds the address. */
  variable: string;
  /** Where the user gets an address, and what one looks like. */
  advice: string;
  markup: Markup;
  /** How many pieces a report aims for, and how many one post holds. */
  pieces: { report: number; post: number };
  canBeSilent: boolean;
  /** Reports without a sound are kept `gap` apart, where beats come faster than that. */
  spacing?: { gap: number; why: string };
  /** Keeps the addresses in a stranger's text from becoming links, where `markup` cannot. */
  unlink?(text: string): string;
  request(
    address: string,
    post: Post,
    secrets: Secrets,
  ): { url: string; headers?: Record<string, string>; body: string };
  confirms(reply: HttpReply): boolean;
  /** Null where the reply is not in the service's own words. */
  refusal(reply: HttpReply): Refusal | null;
}

export interface Refusal {
  said: string;
  /** By default, the address is to be checked. */
  mend?: string;
  /** In seconds, where it is not in `Retry-After`. */
  retryAfter?: number;
}
