import * as z from "zod";
import { parseDuration } from "../system/duration.ts";
import type { Hours } from "../system/time.ts";

const SWITCH_WORDS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };
const HOUR_RANGE = /^(\d{1,2})(?:[:.]([0-5]\d))?\s*(?:-|–|—|to)\s*(\d{1,2})(?:[:.]([0-5]\d))?$/i;

export const word = z
  .string({ error: ({ input }) => (input === undefined ? "is missing" : "must be text: put quotes around it") })
  .trim()
  .min(1, "must not be empty")
  .refine((text) => !/^[“‘]/.test(text), 'has curly quotes, where YAML needs straight ones (")');

/** Text that `parse` understands; `example` says what a good value looks like. */
export function parsed<T>(parse: (text: string) => T | null, what: string, example: string) {
  return word.transform((text, context) => {
    const value = parse(text);
    if (value !== null) return value;
    context.addIssue({ code: "custom", message: `is "${text}", which is not ${what}`, params: { mend: example } });
    return z.NEVER;
  });
}

export const duration = parsed(parseDuration, "a duration", "Write one like 90s, 30m, 4h or 7d.");

export const toggle = z.preprocess(
  (value) => (typeof value === "string" ? (SWITCH_WORDS[value.trim().toLowerCase()] ?? value) : value),
  z.boolean("must be true or false"),
);

export function oneOf<const Choices extends readonly string[]>(choices: Choices) {
  return z.preprocess(
    (value) => (typeof value === "string" ? value.trim().toLowerCase() : value),
    z.enum(choices, `must be one of ${choices.join(", ")}`),
  );
}

export function number(schema: z.ZodNumber) {
  return z.preprocess((value) => (typeof value === "string" && value.trim() ? Number(value) : value), schema);
}

/** A list, where one value alone stands for a list of one, and a dash without a value for nothing. */
export function list<Item extends z.ZodType>(item: Item, most = 1000) {
  const asList = (value: unknown, context: z.RefinementCtx) => {
    if (typeof value === "string" && /,(?![^{]*\})/.test(value)) {
      context.addIssue({ code: "custom", message: "has a comma", params: { mend: `Write a list like [${value}].` } });
    }
    return [value].flat().filter((entry) => entry !== null);
  };
  return z.preprocess(asList, z.array(item).max(most, `has more than the limit of ${most} entries`));
}

/** Keys and values. A key without a value counts as not written. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess(withoutEmptyKeys, z.strictObject(shape, "must hold keys and values, one `key: value` a line"));
}

function withoutEmptyKeys(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, isBlank(item) ? undefined : item]));
}

function isBlank(value: unknown): boolean {
  return value === null || (Array.isArray(value) && value.length > 0 && value.every((entry) => entry === null));
}

export function parseHours(text: string): Hours | null {
  const [, startHour, startMinute = 0, endHour, endMinute = 0] = HOUR_RANGE.exec(text.trim()) ?? [];
  const start = Number(startHour) * 60 + Number(startMinute);
  const end = Number(endHour) * 60 + Number(endMinute);
  // `9-5` could mean office hours or nearly all day. `09:00-05:00` cannot.
  const ambiguous = end < start && start < 13 * 60 && !endHour?.startsWith("0");
  return start < 24 * 60 && end <= 24 * 60 && start !== end && !ambiguous ? { start, end } : null;
}
