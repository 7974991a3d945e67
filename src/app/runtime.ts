import { openChannel } from "../channels/open.ts";
import { terminalChannel } from "../channels/terminal.ts";
import type { Channel } from "../channels/types.ts";
import type { Config } from "../config/schema.ts";
import { createHttp, type Http } from "../system/http.ts";
import { writeLog } from "../system/log.ts";
import { anySignal } from "../system/signals.ts";
import type { Context } from "./context.ts";

/** What a beat, a task or a diagnosis works with. Hand a function the part that it uses. */
export interface Runtime extends Context {
  config: Config;
  http: Http;
  /** The terminal, where no other is set up. */
  channel: Channel;
  /** Fires at the config's `timeout`, or when the caller stops. */
  signal: AbortSignal;
  log(line: string): void;
}

interface RuntimeOptions {
  stop?: AbortSignal;
  /** For set-up, where the channel may be half there. It has no time limit, since a person is watching. */
  isSettingUp?: boolean;
}

/** Runs `work` with the network at hand, and closes every connection afterwards. */
export async function withRuntime<T>(
  context: Context,
  config: Config,
  work: (run: Runtime) => Promise<T>,
  { stop = new AbortController().signal, isSettingUp = false }: RuntimeOptions = {},
): Promise<T> {
  const { home, secrets, now } = context;
  const http = createHttp(secrets.proxies());
  const signal = isSettingUp ? stop : anySignal(stop, AbortSignal.timeout(config.timeout));
  const log = (line: string) => writeLog(home.log, now(), secrets.redact(line));
  try {
    const remote = isSettingUp ? null : openChannel({ config, home, secrets, http, signal });
    return await work({
      ...context,
      config,
      http,
      signal,
      log,
      channel: remote ?? terminalChannel(context.observer.note),
    });
  } finally {
    await http.close();
  }
}
