import { join } from "node:path";
import { lastGoodConfig, loadLastGood } from "../../config/last-good.ts";
import { loadConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { MINUTE } from "../../system/duration.ts";
import { UserError } from "../../system/errors.ts";
import { takeLock } from "../../system/lock.ts";
import type { Context } from "../context.ts";
import { type Runtime, withRuntime } from "../runtime.ts";

/** A broken config is reported like anything else, at the hours and in the place of the last one that worked. */
export function readSetup({ home, secrets, observer }: Context, repos: string[]): { config: Config; fault: unknown } {
  try {
    const config = loadConfig(home);
    // A scheduled beat must not turn to whatever clone it starts in, and call that all clear.
    if (!config.repos && repos.length === 0 && !observer.isPerson && loadLastGood(home)) {
      throw new UserError(`${home.config} is gone.`, { mend: "Put it back, or run: heartbeat init" });
    }
    return { config, fault: secrets.fault };
  } catch (fault) {
    return { config: { ...lastGoodConfig(home), model: undefined }, fault };
  }
}

/** Runs `work` unless a beat is running, and after any running pulse. A pulse gives way to both. */
export async function alone<T>(
  context: Context,
  config: Config,
  { dryRun, stop, isPulse }: { dryRun: boolean; stop?: AbortSignal; isPulse?: boolean },
  work: (run: Runtime) => Promise<T>,
): Promise<T | null> {
  // Where no lock can be written it runs without one: an alert twice is better than none.
  const none = { release() {} };
  const folder = join(context.home.state, "lock");
  const lock = dryRun ? none : await takeLock(folder, config.timeout + MINUTE, { brief: isPulse }).catch(() => none);
  if (!lock) return null;
  try {
    return await withRuntime(context, config, work, { stop });
  } finally {
    lock.release();
  }
}
