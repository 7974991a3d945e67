import type { Variable } from "../../config/secrets.ts";
import { HttpError, type HttpReply } from "../../system/http.ts";
import { oneLine, shorten } from "../../system/text.ts";
import type { ChannelSetup } from "../open.ts";
import { ChannelError, noReply, REQUEST_TIMEOUT, strangeReply, withRetries } from "../retry.ts";
import type { Post, Service } from "./types.ts";

/** A service, and the user's address there. */
export interface Webhook extends Pick<ChannelSetup, "http" | "secrets" | "signal"> {
  service: Service;
  address: Variable;
}

/** Throws a ChannelError unless the service confirms the post. */
export function publish(webhook: Webhook, post: Post): Promise<void> {
  const sound = webhook.service.canBeSilent ? post.sound : "unavoidable";
  return withRetries((sound) => publishOnce(webhook, { ...post, sound }), { sound, signal: webhook.signal });
}

async function publishOnce(webhook: Webhook, post: Post): Promise<void> {
  const { service, address, http, secrets, signal } = webhook;
  const { url, body, headers = { "content-type": "application/json" } } = service.request(address.value, post, secrets);
  const reply = await http
    .send({ url, method: "POST", headers, body, timeout: REQUEST_TIMEOUT, signal })
    .catch((error: unknown) => {
      if (!(error instanceof HttpError)) throw error;
      throw new ChannelError(
        `${service.title} at ${error.message}. If this lasts, check ${address.source}.`,
        noReply(error),
      );
    });
  if (!service.confirms(reply)) throw unconfirmed(webhook, reply);
}

function unconfirmed({ service, address, secrets }: Webhook, reply: HttpReply): ChannelError {
  const { status, headers } = reply;
  const checkAddress = `Check ${address.source}. ${service.advice}`;
  const refusal = status >= 400 ? service.refusal(reply) : null;
  if (!refusal && status !== 429) {
    const problem = `The answer (HTTP ${status}) was not ${service.title}'s confirmation.`;
    return new ChannelError(status >= 500 ? problem : `${problem} ${checkAddress}`, strangeReply(status));
  }
  const said = shorten(oneLine(secrets.redact(refusal?.said ?? "too many requests")), 200);
  const mend = refusal?.mend ?? (status === 429 || status >= 500 ? "" : checkAddress);
  const retryAfter = refusal?.retryAfter ?? Number(headers["retry-after"] ?? 1);
  return new ChannelError(`${service.title} said "${said}". ${mend}`.trim(), { status, retryAfter });
}
