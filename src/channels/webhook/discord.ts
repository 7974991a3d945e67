import * as z from "zod";
import type { Span } from "../../report/spans.ts";
import { parseJson } from "../retry.ts";
import type { Service } from "./types.ts";

const SUPPRESS_NOTIFICATIONS = 4096;
/** What starts Markdown, a mention or a link anywhere, and a heading, quote or list at the start of a row. */
const ACTIVE = /[\\*_~`|[\]<@]|:(?=\/\/)|(?<=^ *)[#>-]|(?<=^ *\d+)\./gm;

const posted = z.object({ id: z.string(), channel_id: z.string() });
const refused = z.object({ message: z.string(), retry_after: z.number().optional() });

export const discord: Service = {
  name: "discord",
  title: "Discord",
  variable: "DISCORD_WEBHOOK_URL",
  advice: "Copy it from Integrations in the channel's settings: https://discord.com/api/webhooks/…",
  markup: { write: (line) => line.map(write).join(""), sizeOf: (text) => text.length, limit: 2000 },
  pieces: { report: 1, post: 1 },
  canBeSilent: true,

  request(address, { pieces, sound }) {
    const url = new URL(address);
    // Without this, Discord answers before it has tried.
    url.searchParams.set("wait", "true");
    const flags = sound ? undefined : SUPPRESS_NOTIFICATIONS;
    return { url: url.href, body: JSON.stringify({ content: pieces.join(), allowed_mentions: { parse: [] }, flags }) };
  },

  confirms: ({ status, text }) => status === 200 && posted.safeParse(parseJson(text)).success,

  refusal({ text }) {
    const reply = refused.safeParse(parseJson(text)).data;
    return reply ? { said: reply.message, retryAfter: reply.retry_after } : null;
  },
};

function write({ text, url, role }: Span): string {
  // A finding's id is in brackets, which make no link by themselves.
  const literal = role === "faint" && /^\[\w+\]$/.test(text) ? text : text.replace(ACTIVE, "\\$&");
  if (role === "heading") return `**${literal}**`;
  if (!url) return literal;
  // Angle brackets keep the preview away.
  const target = `<${new URL(url).href.replace(/[()]/g, (bracket) => (bracket === "(" ? "%28" : "%29"))}>`;
  if (text === url) return target;
  // In a link's label Discord shows the backslashes, and takes no emoji.
  const isLabel = literal === text && !/\p{Extended_Pictographic}/u.test(text);
  return isLabel ? `[${text}](${target})` : `${literal} ([open](${target}))`;
}
