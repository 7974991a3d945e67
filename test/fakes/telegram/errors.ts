import { json, type Reply } from "../exchange.ts";
import { type Fault, reply } from "../faults.ts";

/** An error as the Bot API words it. */
export class Refusal extends Error {
  readonly reply: Reply;

  constructor(code: number, description: string, parameters?: Record<string, number>) {
    super(description);
    this.reply = json(code, { ok: false, error_code: code, description, parameters });
  }
}

export function badRequest(description: string, parameters?: Record<string, number>): Refusal {
  return new Refusal(400, `Bad Request: ${description}`, parameters);
}

export const telegramFaults = {
  tooManyRequests: (seconds: number): Fault =>
    reply(new Refusal(429, `Too Many Requests: retry after ${seconds}`, { retry_after: seconds }).reply),
  badRequest: (description = "can't parse entities"): Fault => reply(badRequest(description).reply),
  rivalPoller: (): Fault => reply(rivalPoller().reply),
};

export function rivalPoller(): Refusal {
  return new Refusal(
    409,
    "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running",
  );
}
