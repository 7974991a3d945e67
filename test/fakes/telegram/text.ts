import { badRequest } from "./errors.ts";

export interface Entity {
  type: string;
  offset: number;
  length: number;
  url?: string;
}

export interface Formatted {
  text: string;
  entities: Entity[];
}

const MAX_LENGTH = 4096;
const MAX_ENTITIES = 100;
const MAX_ENTITY_BYTES = 9500;
const BYTES_PER_ENTITY = 16;
const STYLES = ["bold", "italic", "underline", "strikethrough", "spoiler", "blockquote", "expandable_blockquote"];
const STOPS_AUTO_LINKS = ["code", "pre", "text_link"];
const DETECTED = ["mention", "hashtag", "cashtag", "bot_command", "url", "email", "phone_number"];
const LONE_SURROGATE = /\p{Surrogate}/u;

const AUTO_LINK = new RegExp(
  [
    String.raw`\b[a-z]+://\S+`,
    // Any two-letter ending may be a country's domain: README.md, build.sh, main.rs.
    String.raw`(?:[\w.+-]+@)?(?:[\p{L}\d-]+\.)+(?:[a-z]{2}|com|org|net|dev|app|info|zip|build|run|cloud)(?!\w)(?:/\S*)?`,
    String.raw`(?<![\p{L}\w])@\w{3,32}`,
    String.raw`(?<![\p{L}\w/<>])/\w{1,64}(?:@\w+)?(?![\p{L}\w/<>])`,
    String.raw`(?<![\p{L}\w])#(?=\w*\p{L})[\p{L}\w]+`,
  ].join("|"),
  "giu",
);

/** Gives what Telegram would keep of a message, or throws its refusal. */
export function acceptText(text: string, entities: Entity[]): Formatted {
  if (LONE_SURROGATE.test(text)) throw badRequest("strings must be encoded in UTF-8");
  if (text.trim() === "") throw badRequest("message text is empty");
  if (text.length > MAX_LENGTH) throw badRequest("message is too long");
  for (const entity of entities) checkEntity(text, entity);

  // Telegram finds the detected kinds itself and ignores those it is sent.
  const kept = entities.filter(({ type }) => !DETECTED.includes(type)).slice(0, MAX_ENTITIES);
  const bytes = kept.reduce((sum, { url = "" }) => sum + BYTES_PER_ENTITY + Buffer.byteLength(url), 0);
  if (bytes > MAX_ENTITY_BYTES) throw badRequest("ENTITIES_TOO_LONG");
  return { text, entities: kept };
}

/** The bare text that Telegram would turn into links, mentions, hashtags and commands. */
export function autoLinks({ text, entities }: Formatted): string[] {
  const covers = entities.filter(({ type }) => STOPS_AUTO_LINKS.includes(type));
  const isCovered = (start: number, end: number) =>
    covers.some(({ offset, length }) => offset < end && start < offset + length);
  return [...text.matchAll(AUTO_LINK)]
    .filter((match) => !isCovered(match.index, match.index + match[0].length))
    .map((match) => match[0]);
}

export function links({ text, entities }: Formatted): { text: string; url: string }[] {
  return entities.flatMap(({ offset, length, url }) =>
    url ? [{ text: text.slice(offset, offset + length), url }] : [],
  );
}

function checkEntity(text: string, { type, offset, length, url }: Entity): void {
  if (![...STYLES, ...STOPS_AUTO_LINKS, ...DETECTED].includes(type)) {
    throw badRequest("can't parse entities: unsupported type specified");
  }
  const end = offset + length;
  if (!Number.isInteger(offset) || !Number.isInteger(length) || offset < 0 || length <= 0 || end > text.length) {
    throw badRequest(`can't parse entities: entity at UTF-16 offset ${offset} is outside the text`);
  }
  if (LONE_SURROGATE.test(text.slice(offset, end))) {
    throw badRequest("can't parse entities: entity begins or ends in a middle of a UTF-16 symbol");
  }
  if (type === "text_link" && !isLink(url)) throw badRequest(`entity URL '${url}' is invalid: Wrong HTTP URL`);
}

function isLink(url = ""): boolean {
  if (!URL.canParse(url) || /[\s\p{Control}]/u.test(url)) return false;
  const { protocol, hostname } = new URL(url);
  return protocol === "tg:" || (/^https?:$/.test(protocol) && hostname.includes("."));
}
