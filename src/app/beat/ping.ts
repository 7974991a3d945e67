import { SECOND } from "../../system/duration.ts";
import { explain } from "../../system/errors.ts";
import { oneLine, shorten } from "../../system/text.ts";
import type { Runtime } from "../runtime.ts";

/** Tells the outside service that notices a dead machine. Gives what went wrong, if anything: a ping never fails a beat. */
export async function ping({ secrets, http }: Runtime, delivered: boolean): Promise<string | null> {
  try {
    const address = secrets.url("HEARTBEAT_PING_URL");
    if (!address) return null;
    const url = new URL(address);
    if (!delivered) url.pathname = `${url.pathname.replace(/\/$/, "")}/fail`;
    const { status, text } = await http.send({ url: url.href, timeout: 5 * SECOND });
    // Healthchecks answers an unknown check with 200 and `OK (not found)`.
    if (status < 300 && !text.startsWith("OK (")) return null;
    return `The ping was refused: HTTP ${status}${status < 300 ? `, ${shorten(oneLine(text), 40)}` : ""}.`;
  } catch (error) {
    return `The ping failed: ${explain(error)}`;
  }
}
