import { styleText } from "node:util";
import type { Styles } from "../report/spans.ts";

type Environment = Record<string, string | undefined>;

/** Colours and links appear only on a terminal, and not under NO_COLOR. */
export interface Terminal extends Styles {
  /** A person is watching, and can answer a prompt. */
  interactive: boolean;
  /** One or more lines on standard output. Pass other people's text through `printable` or `oneLine` first. */
  print(text: string): void;
  /** One or more lines on standard error. */
  warn(text: string): void;
  json(value: unknown): void;
  /** Rewrites one line on standard error while a person watches; null clears it. */
  progress(text: string | null): void;
}

/** Everything printed passes through `redact`. */
export function createTerminal(env: Environment, redact: (text: string) => string): Terminal {
  const { stdout, stderr } = process;
  const capable = env.TERM !== "dumb";
  const decorated = Boolean(stdout.isTTY) && capable && !env.NO_COLOR;
  return {
    get interactive() {
      return Boolean(stdout.isTTY && process.stdin.isTTY);
    },
    print: (text) => void stdout.write(`${redact(text)}\n`),
    warn: (text) => void stderr.write(`${redact(text)}\n`),
    json: (value) => void stdout.write(`${redact(escapeInvisible(JSON.stringify(value, null, 2)))}\n`),
    style: (style, text) => (decorated ? styleText(style, text) : text),
    link: (text, url) => (decorated ? `\x1b]8;;${url}\x1b\\${text}\x1b]8;;\x1b\\` : text),
    progress(text) {
      if (stderr.isTTY && capable) stderr.write(`\r\x1b[K${text ?? ""}`);
    },
  };
}

/** JSON leaves these bare, and a terminal would act on them. */
function escapeInvisible(json: string): string {
  return json.replace(/[\u007f-\u009f\p{Bidi_Control}]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}
