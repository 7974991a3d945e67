import type { Line, Span } from "../../report/spans.ts";
import type { Markup } from "./types.ts";

/** Up to a space where there is one. No escaping makes this much too long for a piece. */
const STRETCH = /.{1,200}(?:\s|$)|.{1,200}/gsu;

/** The lines in a service's markup, in as few pieces as its limit allows. Only a line too long for one is divided. */
export function writePieces(lines: Line[], { write, sizeOf, limit }: Markup): string[] {
  const pieces: string[] = [];
  let piece = "";
  for (const line of lines) {
    const whole = write(line);
    const parts = sizeOf(whole) < limit ? [whole] : line.flatMap(stretches).map((span) => write([span]));
    for (const part of [...parts, "\n"]) {
      if (sizeOf(piece + part) > limit) {
        pieces.push(piece);
        piece = "";
      }
      piece += part;
    }
  }
  return [...pieces, piece].map((text) => text.trim()).filter(Boolean);
}

function stretches(span: Span): Span[] {
  return (span.text.match(STRETCH) ?? []).map((text) => ({ ...span, text, url: text === span.text ? span.url : null }));
}
