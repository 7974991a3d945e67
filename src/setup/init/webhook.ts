import type { Runtime } from "../../app/runtime.ts";
import { findAddress } from "../../channels/webhook/address.ts";
import { webhookChannel } from "../../channels/webhook/channel.ts";
import type { Service } from "../../channels/webhook/types.ts";
import type { Variable } from "../../config/secrets.ts";
import { GREETING } from "../greeting.ts";
import { type Guide, untilAccepted } from "./guide.ts";

/** Finds the service's address, proves it by sending a message, and gives it as a variable. */
export async function connectWebhook(run: Runtime, guide: Guide, service: Service): Promise<Record<string, string>> {
  const prove = async (address: Variable) => {
    run.secrets.hideAddress(address.value);
    await webhookChannel(run, service, address).say({ text: GREETING, sound: true, isTrusted: true });
    guide.say(`${service.title} took a first message.`);
    return { [service.variable]: address.value };
  };
  if (run.secrets.find(service.variable)) return prove(findAddress(service, run.secrets));
  return untilAccepted(guide, async () => prove({ value: await guide.address(service), source: "that address" }));
}
