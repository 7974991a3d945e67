const INVISIBLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/gu;

/** Someone else's text on one line, with nothing that a terminal or a text layout would act on. */
export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

/** Someone else's text with its line breaks and tabs, but no escapes, direction marks or lone surrogates. */
export function printable(text: string): string {
  return text.replace(INVISIBLE, (character) => {
    if (character === "\n" || character === "\t") return character;
    return /[\v\f\r\u2028\u2029]/.test(character) ? " " : "";
  });
}

/** At most `limit` UTF-16 units, which is how Telegram counts, and never half an emoji. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const cut = new Intl.Segmenter().segment(text.slice(0, limit + 16)).containing(limit - 1)?.index;
  return `${text.slice(0, cut).trimEnd()}…`;
}

/** `1 blocker`, `2 blockers`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** `a, b and 3 more`. */
export function someOf(names: readonly string[], most: number): string {
  const shown = names.slice(0, most).join(", ");
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}
