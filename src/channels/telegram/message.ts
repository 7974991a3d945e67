import type { MessageEntity } from "@grammyjs/types";
import type { Layout } from "../../report/layout.ts";
import type { Line, Span } from "../../report/spans.ts";
import { bareCounts, fitLines, type Limit } from "../fit.ts";
import { activeWords, MAX_MESSAGE_LENGTH, type RichText } from "./text.ts";

const TIME_STAMP_LENGTH = 20;

const LIMITS: Limit[] = [
  { most: MAX_MESSAGE_LENGTH - TIME_STAMP_LENGTH, sizeOf: (line) => toRichText(line).text.length + 1 },
  { most: 100, sizeOf: (line) => toRichText(line).entities.length },
  { most: 9000, sizeOf: entityBytes },
];

/** The layout as one Telegram message. */
export function renderMessage(layout: Layout): RichText {
  return toRichText(fitLines(layout, LIMITS).flatMap((line, index) => (index > 0 ? [{ text: "\n" }, ...line] : line)));
}

export function renderBareCounts(layout: Layout): RichText {
  return { text: bareCounts(layout, "Telegram"), entities: [] };
}

/** With room for the digits that each offset gains in the whole message. */
function entityBytes(line: Line): number {
  const { entities } = toRichText(line);
  return Buffer.byteLength(JSON.stringify(entities)) + 8 * entities.length;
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
