import { hideCredentials } from "../system/credentials.ts";
import { oneLine, printable, shorten } from "../system/text.ts";
import { chooseLines, chooseWhy } from "./choose.ts";
import { type Line, scanSteps } from "./steps.ts";
import { weighSteps } from "./weigh.ts";

const MOST_LINES = 30;
const LONGEST_LINE = 300;

export interface Explanation {
  /** At most 30 lines, in the log's order. */
  excerpt: string[];
  /** The one line that says most. */
  why: string | null;
}

interface Knowledge {
  /** The name of the step that failed. */
  step?: string;
  /** Hides the secrets that are known by their value. */
  redact(text: string): string;
}

/** Explains a failed job from its log. */
export async function explainLog(bytes: AsyncIterable<Buffer>, { step, redact }: Knowledge): Promise<Explanation> {
  const { steps: scanned, shape } = await scanSteps(bytes);
  const steps = weighSteps(scanned, step);
  const why = shape === "cut" ? undefined : chooseWhy(steps, shape === "marked");
  // Secrets go before shortening, which could leave half of one.
  const safe = ({ text }: Line) => hideCredentials(redact(printable(text.replace(/^##\[\w+\]/, ""))));
  return {
    excerpt: chooseLines(steps, why, MOST_LINES).map((line) => shorten(safe(line), LONGEST_LINE)),
    why: why ? shorten(oneLine(safe(why)), LONGEST_LINE) : null,
  };
}
