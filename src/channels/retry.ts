import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../system/duration.ts";
import type { HttpError } from "../system/http.ts";

export const REQUEST_TIMEOUT = 10 * SECOND;
const PAUSES = [300, 1200];
const LONGEST_RETRY_AFTER = 60 * SECOND;

export interface Failure {
  /** The HTTP status of the service's refusal; null where no answer of its own arrived. */
  status: number | null;
  /** Only the confirmation may have been lost. */
  mayHaveArrived?: boolean;
  /** In seconds, where the service asked for a pause. */
  retryAfter?: number;
}

/** A request that the service did not confirm. The message names the cause and its mend. */
export class ChannelError extends Error {
  constructor(
    message: string,
    readonly failure: Failure,
  ) {
    super(message);
  }

  get status(): number | null {
    return this.failure.status;
  }
}

export function noReply({ fault }: HttpError): Failure {
  return { status: null, mayHaveArrived: fault !== "unreachable" && fault !== "redirected" };
}

/** A reply in another's words: a sign-in page, a gateway's error, or half of a confirmation. */
export function strangeReply(status: number): Failure {
  return { status: null, mayHaveArrived: status < 300 || status === 504 };
}

interface Attempts {
  /** `unavoidable` where the service has no silent messages. */
  sound: boolean | "unavoidable";
  signal?: AbortSignal;
}

/**
 * Tries up to three times. A sounding message whose confirmation is lost may have rung, so its repeats are silent.
 * It may also not have, so it throws even when a repeat arrives: the news stays news, and the next beat sounds it.
 */
export async function withRetries<T>(attempt: (sound: boolean) => Promise<T>, { sound, signal }: Attempts): Promise<T> {
  const started = performance.now();
  let lost: ChannelError | undefined;
  for (let count = 0; ; count++) {
    try {
      const result = await attempt(Boolean(sound) && !lost);
      if (!lost) return result;
    } catch (error) {
      if (!(error instanceof ChannelError)) throw error;
      if (sound && error.failure.mayHaveArrived) lost ??= error;
      const pause = pauseAfter(error.failure, count, performance.now() - started);
      if (pause === null || (lost && sound === "unavoidable")) throw lost ?? error;
      await sleep(pause, undefined, { signal }).catch(() => Promise.reject(lost ?? error));
      continue;
    }
    lost.message += " A silent copy arrived, but no sound was confirmed.";
    throw lost;
  }
}

/** How long to wait before another attempt; null to give up. */
function pauseAfter({ status, retryAfter }: Failure, count: number, elapsed: number): number | null {
  const pause = PAUSES[count];
  if (pause === undefined) return null;
  if (status === 429) {
    const asked = (retryAfter ?? 1) * SECOND;
    return asked <= LONGEST_RETRY_AFTER ? asked : null;
  }
  // After a hang the beat must go on, and the next one brings the same news.
  return (status === null || status >= 500) && elapsed < REQUEST_TIMEOUT ? pause : null;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
