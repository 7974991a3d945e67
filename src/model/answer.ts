const NOTHING = /^HEARTBEAT\\?_OK$/i;
/** A word, with the underscores inside it but not those that make it bold. */
const WORD = /[\p{L}\p{N}]+(?:\\?_[\p{L}\p{N}]+)*/gu;

/** It is `HEARTBEAT_OK` and no other word, whatever marks and emoji stand around it. */
export function saysNothing(answer: string): boolean {
  return answer.match(WORD)?.every((word) => NOTHING.test(word)) ?? false;
}

/** It starts or ends with `HEARTBEAT_OK`: worth reading, but not worth a sound. */
export function isReassurance(answer: string): boolean {
  const words = answer.match(WORD) ?? [];
  return [words[0], words.at(-1)].some((word = "") => NOTHING.test(word));
}
