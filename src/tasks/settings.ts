import { oneLine, shorten } from "../system/text.ts";
import type { Line } from "./markdown.ts";

const LEAD = /^\s*(?:(?:[-*+]|\d+[.)])\s+(?:\[.\]\s+)?)?(?:\p{Extended_Pictographic}\uFE0F?\s*)?/u;
/** `when: x`, `**When:** x`, `**When**: x` or `**When: x**`. */
const SETTING =
  /^(?<mark>\*{0,2}|_{1,2}|`)(?<key>[a-z]+)(?:(?:[:：]\k<mark>|\k<mark>\s*[:：])(?<after>.*)|:(?<inside>.*)\k<mark>)$/i;

/** A line like `when: daily at 7pm`, also as a list item or in bold. */
export interface Setting {
  /** In lower case. */
  key: string;
  value: string;
  line: Line;
}

export function readSetting(line: Line): Setting | null {
  const { key, after, inside } = (!line.isCode && SETTING.exec(withoutLead(line))?.groups) || {};
  if (!key) return null;
  return { key: key.toLowerCase(), value: oneLine(after ?? inside ?? "").replace(/^["'`“‘](.*)["'`”’]$/, "$1"), line };
}

/** A line's words, without its bullet, checkbox or emoji. */
export function withoutLead({ text }: Line): string {
  return text.replace(LEAD, "");
}

export function quote({ key, value }: Pick<Setting, "key" | "value">): string {
  return `"${key}: ${shorten(value, 60)}"`;
}

export function taskName(written = ""): string | null {
  return shorten(oneLine(written), 80) || null;
}
