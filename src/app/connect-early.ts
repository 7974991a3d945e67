import type { Config } from "../config/schema.ts";
import { createHttp } from "../system/http.ts";
import type { Context } from "./context.ts";
import type { Connected } from "./runtime.ts";

/** As `connected`, for when Telegram may be half set up. It has no deadline, since a person is watching. */
export async function withoutChat<T>(
  context: Context,
  config: Config,
  work: (run: Connected) => Promise<T>,
): Promise<T> {
  const http = createHttp(context.secrets.proxies());
  try {
    return await work({ ...context, config, http, chat: null, deadline: new AbortController().signal });
  } finally {
    await http.close();
  }
}
