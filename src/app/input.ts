import { hideKnownKeys } from "../system/credentials.ts";
import { UserError } from "../system/errors.ts";
import { printable } from "../system/text.ts";
import type { Context } from "./context.ts";

const LONGEST_TEXT = 10_000;

/** Text from the command line, fit to be stored: within its limit, and without secrets or terminal escapes. */
export function storable({ secrets }: Context, what: string, typed: string, limit = LONGEST_TEXT): string {
  if (typed.length > limit) {
    throw new UserError(`The ${what} is over the limit of ${limit} characters.`, { mend: "Shorten it." });
  }
  const text = hideKnownKeys(secrets.redact(printable(typed.replaceAll("\r\n", "\n")))).trim();
  if (!text) throw new UserError(`The ${what} is empty.`);
  return text;
}

/** The value of `--limit`. */
export function parseLimit(typed: string): number {
  if (typed.toLowerCase() === "all") return Number.POSITIVE_INFINITY;
  if (/^[1-9]\d*$/.test(typed)) return Number(typed);
  throw new UserError(`--limit is "${typed}", which is not a count.`, { mend: "Write one like 20, or all." });
}
