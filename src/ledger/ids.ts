import { createHash } from "node:crypto";

const ID_LENGTH = 5;

/** The same key gets the same id on every machine, and after the state is lost. The id joins `taken`. */
export function newId(key: string, taken: Set<string>): string {
  const digits = BigInt(`0x${createHash("sha256").update(key).digest("hex")}`).toString(36);
  let length = ID_LENGTH;
  while (taken.has(digits.slice(-length))) length++;
  const id = digits.slice(-length);
  taken.add(id);
  return id;
}
