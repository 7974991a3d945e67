import { hideCredentials } from "../system/credentials.ts";
import { oneLine, printable, shorten } from "../system/text.ts";
import { ERROR_MARK, scanSteps } from "./steps.ts";

const MOST_LINES = 30;
const LONGEST_LINE = 300;

export interface Explanation {
  /** At most 30 lines, in the log's order. */
  excerpt: string[];
  /** The one line that says most. */
  why: string | null;
}

/** Explains a failed job from its log. `redact` hides the secrets that are known by their value. */
export async function explainLog(bytes: AsyncIterable<Buffer>, redact: (text: string) => string): Promise<Explanation> {
  const { steps, shape } = await scanSteps(bytes);
  const safe = (text: string) =>
    shorten(hideCredentials(redact(printable(text.replace(/^##\[\w+\]/, "")))), LONGEST_LINE);
  const output = steps[0]?.output.map(({ text }) => text) ?? [];
  const end = output.findLastIndex((text) => text.startsWith(ERROR_MARK)) + 1 || output.length;
  const lines = output.slice(0, end).slice(-MOST_LINES);
  const why =
    shape === "cut" ? undefined : lines.find((text) => /error\b|\bFAIL/i.test(text) && !/exit code/.test(text));
  return { excerpt: lines.map(safe), why: why ? oneLine(safe(why)) : null };
}
