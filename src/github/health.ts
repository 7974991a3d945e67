import { setMaxListeners } from "node:events";
import { anySignal } from "../system/signals.ts";
import type { GitHubError } from "./faults.ts";

const FAILURES_IN_A_ROW = 8;

/** Decides when one of GitHub's APIs is down, so that a beat gives up on it once and not once per repository. */
export class Health {
  private readonly down = new AbortController();
  private hasAnswered = false;
  private failures = 0;
  /** Fires when the API is given up or the run must stop. */
  readonly signal: AbortSignal;

  constructor(stop: AbortSignal) {
    this.signal = anySignal(stop, this.down.signal);
    setMaxListeners(0, this.signal);
  }

  /** Throws the reason why the API was given up, if it was. */
  ensureUp(): void {
    this.down.signal.throwIfAborted();
  }

  answered(): void {
    this.hasAnswered = true;
    this.failures = 0;
  }

  timedOut(error: GitHubError): void {
    if (this.hasAnswered) this.failed(error);
    else this.down.abort(error);
  }

  /** For a request that has used up its attempts. */
  failed(error: GitHubError): void {
    if (++this.failures >= FAILURES_IN_A_ROW) this.down.abort(error);
  }
}
