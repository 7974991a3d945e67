import type { Home } from "../config/home.ts";
import type { Config } from "../config/schema.ts";
import type { Secrets } from "../config/secrets.ts";
import type { Http } from "../system/http.ts";
import { openTelegram } from "./telegram/channel.ts";
import type { Channel } from "./types.ts";
import { findAddress } from "./webhook/address.ts";
import { webhookChannel } from "./webhook/channel.ts";
import { SERVICES } from "./webhook/services.ts";

export interface ChannelSetup {
  config: Config;
  home: Home;
  secrets: Secrets;
  http: Http;
  signal: AbortSignal;
}

/** The channel that the config chooses. Null where that is Telegram, and it is not set up; half a set-up throws. */
export function openChannel(setup: ChannelSetup): Channel | null {
  const { channel } = setup.config;
  if (channel === "telegram") return openTelegram(setup);
  const service = SERVICES[channel];
  return webhookChannel(setup, service, findAddress(service, setup.secrets));
}
