const NEWLINE = 0x0a;
/** Room for 300 characters among their colour codes. */
const LONGEST_LINE = 2000;
/** No person reads a line this long: it is a bundle, a dump or no text at all. */
const HUGE_LINE = 64 * 1024;
const TIMESTAMP = /^\ufeff?(?:\d{4}-\d\d-\d\dT[\d:.]+Z ?)?/;
// Some tools pass an escape on as the two characters `^[`.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
const ESCAPES = /(?:\x1b|\^\[)(?:\[[0-?]*(?:[ -/]*[@-~]|$)|\][^\x07\x1b]*(?:\x07|\x1b\\|$)|[()][0-B])|\x1b.?/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: as above
const UNUSUAL = /[\0-\x08\x0b-\x1f\ufffd]|\^\[/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: as above
const NOT_TEXT = /[\0-\x06\x0e-\x1a\x1c-\x1f\ufffd]/g;

/** Hands `take` each line that has text, without its timestamp and escapes. It holds one line at a time. */
export async function eachLine(bytes: AsyncIterable<Buffer>, take: (line: string) => void): Promise<void> {
  // The start of a line that the last chunk left unfinished, and its length so far.
  const held = Buffer.alloc(LONGEST_LINE);
  let heldLength = 0;
  const hold = (chunk: Buffer, start: number, end: number) => {
    if (heldLength < LONGEST_LINE) chunk.copy(held, heldLength, start, end);
    heldLength += end - start;
  };
  const finish = (source: Buffer, start: number, length: number) => {
    heldLength = 0;
    if (length === 0 || length > HUGE_LINE) return;
    const text = source.toString("utf8", start, start + Math.min(length, LONGEST_LINE));
    // Half a word may be half a secret, which nothing would recognize.
    const line = plain(length > LONGEST_LINE ? text.slice(0, text.lastIndexOf(" ") + 1) : text);
    if (line) take(line);
  };

  for await (const chunk of bytes) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      if (heldLength > 0) {
        hold(chunk, start, end);
        finish(held, 0, heldLength);
      } else finish(chunk, start, end - start);
      start = end + 1;
    }
    hold(chunk, start, chunk.length);
  }
  finish(held, 0, heldLength);
}

/** The line as a terminal would leave it; empty for one that is no text. */
function plain(raw: string): string {
  const line = raw.replace(TIMESTAMP, "").trimEnd();
  if (!UNUSUAL.test(line)) return line;
  const text = line.replace(ESCAPES, "").trimEnd();
  const strange = text.match(NOT_TEXT)?.length ?? 0;
  // A progress bar redraws its line after each carriage return.
  return strange * 10 > text.length ? "" : text.slice(text.lastIndexOf("\r") + 1);
}
