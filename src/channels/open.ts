import type { Home } from "../config/home.ts";
import type { Config } from "../config/schema.ts";
import type { Secrets } from "../config/secrets.ts";
import type { Http } from "../system/http.ts";
import { openTelegram } from "./telegram/channel.ts";
import type { Channel } from "./types.ts";

export interface ChannelSetup {
  config: Config;
  home: Home;
  secrets: Secrets;
  http: Http;
  signal: AbortSignal;
}

/** The channel that the config chooses. Null where none is set up; half a set-up throws. */
export function openChannel(setup: ChannelSetup): Channel | null {
  return openTelegram(setup);
}
