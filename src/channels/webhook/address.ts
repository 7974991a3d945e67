import type { Secrets, Variable } from "../../config/secrets.ts";
import { UserError } from "../../system/errors.ts";
import type { Service } from "./types.ts";

/** Any host is accepted, since its reply proves it. The path is the secret, so there must be one. */
export function parseAddress(pasted: string): string | null {
  const text = pasted.trim().replace(/^<(.*)>$/, "$1");
  if (!/^https?:\/\/\S+$/i.test(text) || !URL.canParse(text)) return null;
  const url = new URL(text);
  url.pathname = url.pathname.replace(/\/+$/, "");
  return url.pathname === "/" ? null : url.href;
}

/** The address of the service that the config chooses. Throws where there is none. */
export function findAddress({ name, title, variable, advice }: Service, secrets: Secrets): Variable {
  const found = secrets.find(variable);
  if (!found) {
    const mend = `Add it to secrets.env, or run: heartbeat init. ${advice}`;
    throw secrets.fault ?? new UserError(`The channel is ${name}, but ${variable} is not set.`, { mend });
  }
  const value = parseAddress(found.value);
  if (!value) throw new UserError(`${found.source} is not a whole ${title} address.`, { mend: advice });
  return { ...found, value };
}
