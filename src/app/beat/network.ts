import { setTimeout as sleep } from "node:timers/promises";
import { githubApiUrl } from "../../github/host.ts";
import { SECOND } from "../../system/duration.ts";
import { HttpError } from "../../system/http.ts";
import type { Runtime } from "../runtime.ts";

const LONGEST_WAIT = 90 * SECOND;

/** After waking, the network can take a minute. Returns when both services have answered anything, or time is up. */
export async function waitForNetwork(run: Runtime): Promise<void> {
  const { http, config } = run;
  const signal = AbortSignal.timeout(Math.min(LONGEST_WAIT, Math.floor(config.timeout / 3)));
  const answers = (url: string) =>
    http.send({ url, timeout: 5 * SECOND, signal }).then(
      () => true,
      (error: unknown) => error instanceof HttpError && error.fault === "redirected",
    );
  const waitFor = async (url: string) => {
    while (!(await answers(url)) && !signal.aborted) await sleep(SECOND);
  };
  await Promise.all(addresses(run).map(waitFor));
}

function addresses({ secrets, config, channel }: Runtime): string[] {
  const own = channel.origin ? [channel.origin] : [];
  try {
    // Asking for the quota spends none.
    return config.repos?.length === 0 ? own : [...own, `${githubApiUrl(secrets)}/rate_limit`];
  } catch {
    // The checks report a wrong address.
    return own;
  }
}
