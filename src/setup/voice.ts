/** Hears each step of a set-up as it is done, since a later one may fail. */
export interface Voice {
  say(text: string): void;
  warn(text: string): void;
}

/** A message that a beat sent, under a sentence about it. */
export function quoted(heading: string, message: string): string {
  return `${heading}:\n\n${message.replace(/^(?=.)/gm, "    ")}\n`;
}
