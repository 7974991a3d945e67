import type { Span } from "../../report/spans.ts";
import { DAY } from "../../system/duration.ts";
import type { Service } from "./types.ts";

/** A word that could start bold, italics or a strike, or that Slack would turn into a link or an emoji. */
const ACTIVE_WORD = /(?<![\p{L}\d])[*_~]|:\/\/|:[a-z][\w+-]*:/u;

export const slack: Service = {
  name: "slack",
  title: "Slack",
  variable: "SLACK_WEBHOOK_URL",
  advice: "Copy it from Incoming Webhooks in your Slack app: https://hooks.slack.com/services/…",
  markup: { write: (line) => line.map(write).join(""), sizeOf: (text) => text.length, limit: 3000 },
  // A piece is a section, of which a message holds 50.
  pieces: { report: 2, post: 50 },
  canBeSilent: false,
  spacing: { gap: DAY, why: "Slack cannot be silent, so it gets what sounds and one report a day" },

  request(url, { pieces, headline }) {
    // Without `verbatim`, Slack would look for `@here` and `#general` in the text.
    const blocks = pieces.map((text) => ({ type: "section", text: { type: "mrkdwn", text, verbatim: true } }));
    return { url, body: JSON.stringify({ text: escaped(headline), blocks, unfurl_links: false, unfurl_media: false }) };
  },

  confirms: ({ status, text }) => status === 200 && text.trim() === "ok",

  refusal: ({ text }) => (/^[a-z_]+$/.test(text.trim()) ? { said: text.trim() } : null),
};

function write({ text, url, role }: Span): string {
  if (role === "heading") return `*${escaped(text)}*`;
  if (!url) return literal(text);
  return `<${escaped(url).replaceAll("|", "%7C")}${text === url ? "" : `|${literal(text)}`}>`;
}

/** Slack's markup has no escape but code. The text's own code stays code, and a lone backtick becomes its look-alike. */
function literal(text: string): string {
  return escaped(text).replace(/`[^`\n]+`|`|[^\s`]+/g, (part) => {
    if (part === "`") return "ˋ";
    return !part.startsWith("`") && ACTIVE_WORD.test(part) ? `\`${part}\`` : part;
  });
}

function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
