import type { Context } from "../app/context.ts";
import { withRuntime } from "../app/runtime.ts";
import type { Config } from "../config/schema.ts";

export const GREETING = "Heartbeat will report to this chat.";

/** Proves the config's channel by sending to it. Throws unless the service confirms. */
export async function greet(context: Context, config: Config): Promise<void> {
  await withRuntime(context, config, ({ channel }) => channel.say({ text: GREETING, sound: true, isTrusted: true }));
}
