import * as z from "zod";
import type { Line } from "../../report/spans.ts";
import { MINUTE } from "../../system/duration.ts";
import { textOf } from "../fit.ts";
import { parseJson } from "../retry.ts";
import type { Service } from "./types.ts";

const PRIORITY = { silent: "1", sounding: "4" };
const DAILY_LIMIT_REACHED = 42908;

const published = z.object({ id: z.string(), event: z.literal("message") });
const refused = z.object({ code: z.number(), error: z.string() });

export const ntfy: Service = {
  name: "ntfy",
  title: "ntfy",
  variable: "NTFY_URL",
  advice: "It names a topic that no one could guess, like https://ntfy.sh/TOPIC.",
  // From 4,096 bytes on, ntfy turns a message into an attachment.
  markup: { write, sizeOf: (text) => Buffer.byteLength(text), limit: 4095 },
  pieces: { report: 1, post: 1 },
  canBeSilent: true,
  // About 150 of ntfy.sh's 250 a day, so that quiet reports never use up the alerts' share.
  spacing: { gap: 10 * MINUTE, why: "ntfy gets one silent report in 10 minutes, to stay inside its daily limit" },
  unlink: (text) => text.replace(/:(?=\/\/)|\.(?=\p{L}{2})/gu, "$&\u200b"),

  request(url, { pieces, sound, link, series }, secrets) {
    const token = secrets.find("NTFY_TOKEN");
    const headers = {
      "content-type": "text/plain; charset=utf-8",
      priority: sound ? PRIORITY.sounding : PRIORITY.silent,
      ...(token && { authorization: `Bearer ${encodeURIComponent(token.value)}` }),
      ...(link && { click: new URL(link).href }),
      ...(series && { "x-sequence-id": series }),
    };
    return { url, headers, body: pieces.join() };
  },

  confirms: ({ status, text }) => status === 200 && published.safeParse(parseJson(text)).success,

  refusal({ status, text }) {
    const { code, error: said } = refused.safeParse(parseJson(text)).data ?? {};
    if (!said) return null;
    if (code === DAILY_LIMIT_REACHED) {
      return { said, retryAfter: Infinity, mend: "The news is kept until the server takes messages again." };
    }
    const needsToken = status === 401 || status === 403;
    return { said, mend: needsToken ? "Set NTFY_TOKEN to an access token that may write to this topic." : undefined };
  },
};

/** Plain text has no links, so each address gets a row of its own, which the apps make tappable. */
function write(line: Line): string {
  const addresses = line.flatMap(({ text, url }) => (url && url !== text ? url : []));
  return [textOf(line), ...addresses].join("\n");
}
