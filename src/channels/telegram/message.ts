import type { MessageEntity } from "@grammyjs/types";
import type { Layout, Section } from "../../report/layout.ts";
import type { Line, Span } from "../../report/spans.ts";
import { activeWords, MAX_MESSAGE_LENGTH, type RichText } from "./text.ts";

/** Each section gets this many lines before any gets more, so a flood of news cannot hide what was not checked. */
const FIRST_SHARE = 3;

/** Telegram's limits, less what the headline, the titles, the counts of dropped lines and a time stamp can take. */
const ROOM = { length: MAX_MESSAGE_LENGTH - 700, entities: 100 - 12, entityBytes: 9000 - 700 };

/** The layout as one Telegram message. Lines that do not fit are dropped whole, and counted. */
export function renderMessage({ headline, sections }: Layout): RichText {
  const shown = linesThatFit(sections);
  const spans: Span[] = [{ text: headline }];
  for (const [index, { title, lines, listedBy }] of sections.entries()) {
    const count = shown[index] ?? 0;
    const heading: Line[] = title ? [[{ text: title, role: "heading" }]] : [];
    const dropped = lines.length - count;
    const rest: Line[] = dropped > 0 ? [[{ text: `… and ${dropped} more${listedBy ? `: see ${listedBy}` : ""}` }]] : [];
    spans.push({ text: "\n" });
    for (const line of [...heading, ...lines.slice(0, count), ...rest]) spans.push({ text: "\n" }, ...line);
  }
  return toRichText(spans);
}

/** For when Telegram refuses the message above: nothing in it can be at fault. */
export function renderBareCounts({ headline }: Layout): RichText {
  const text = `${headline}\n\nTelegram refused the details: see heartbeat status`;
  return { text, entities: [] };
}

function linesThatFit(sections: Section[]): number[] {
  const room = { ...ROOM };
  const take = (line: Line): boolean => {
    const { text, entities } = toRichText(line);
    const length = text.length + 1;
    const count = entities.length;
    const bytes = Buffer.byteLength(JSON.stringify(entities)) + 8 * count;
    if (length > room.length || count > room.entities || bytes > room.entityBytes) return false;
    room.length -= length;
    room.entities -= count;
    room.entityBytes -= bytes;
    return true;
  };
  const shown = sections.map(() => 0);
  for (const share of [1, FIRST_SHARE, Infinity]) {
    for (const [index, { lines, most }] of sections.entries()) {
      const from = shown[index] ?? 0;
      const candidates = lines.slice(from, Math.min(share, most));
      const firstTooLarge = candidates.findIndex((line) => !take(line));
      shown[index] = from + (firstTooLarge === -1 ? candidates.length : firstTooLarge);
    }
  }
  return shown;
}

function toRichText(spans: Span[]): RichText {
  let text = "";
  const entities: MessageEntity[] = [];
  for (const span of spans) {
    const start = text.length;
    entities.push(...entitiesOf(span).map((entity) => ({ ...entity, offset: start + entity.offset })));
    text += span.text;
  }
  return { text, entities };
}

function entitiesOf({ text, url, role }: Span): MessageEntity[] {
  const whole = { offset: 0, length: text.length };
  if (text === "") return [];
  if (role === "heading") return [{ type: "bold", ...whole }];
  if (role === "command") return [{ type: "bot_command", ...whole }];
  if (url && isLinkable(url)) return [{ type: "text_link", url, ...whole }];
  const words = activeWords(text);
  return (words.length > 6 ? [whole] : words).map((word) => ({ type: "code", ...word }));
}

/** Telegram refuses a whole message over one link to a host without a dot, such as an intranet name. */
function isLinkable(url: string): boolean {
  return new URL(url).hostname.includes(".");
}
