import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { SECOND } from "../../system/duration.ts";
import { type Http, HttpError } from "../../system/http.ts";
import type { BotSettings } from "./settings.ts";

const REQUEST_TIMEOUT = 10 * SECOND;
const RETRY_PAUSES = [300, 1200];
const LONGEST_RETRY_AFTER = 60 * SECOND;

const envelope = z.object({
  ok: z.boolean(),
  result: z.unknown().optional(),
  description: z.string().default(""),
  parameters: z.object({ retry_after: z.number().optional(), migrate_to_chat_id: z.number().optional() }).optional(),
});

export class TelegramError extends Error {
  constructor(
    message: string,
    /** The HTTP status of Telegram's refusal; null where no answer of Telegram's arrived. */
    readonly status: number | null,
    readonly parameters: z.infer<typeof envelope>["parameters"] = undefined,
  ) {
    super(message);
  }
}

/** The Bot API, with brief retries. */
export class Bot {
  constructor(
    private readonly http: Http,
    private readonly settings: BotSettings,
    private readonly signal?: AbortSignal,
  ) {}

  /** The public first part of the token. */
  get id(): number {
    return Number.parseInt(this.settings.token, 10);
  }

  connectEarly(): void {
    this.http.connectEarly(this.settings.apiUrl);
  }

  /** Gives the result, checked against `schema`, or throws a TelegramError that names the cause and its mend. */
  async call<T>(method: string, parameters: object, schema: z.ZodType<T>): Promise<T> {
    const started = performance.now();
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.callOnce(method, parameters, schema);
      } catch (error) {
        const pause = error instanceof TelegramError ? retryPause(error, attempt, performance.now() - started) : null;
        if (pause === null) throw error;
        await sleep(pause, undefined, { signal: this.signal }).catch(() => Promise.reject(error));
      }
    }
  }

  private async callOnce<T>(method: string, parameters: object, schema: z.ZodType<T>): Promise<T> {
    const { status, text } = await this.http
      .send({
        url: `${this.settings.apiUrl}/bot${this.settings.token}/${method}`,
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(parameters),
        timeout: REQUEST_TIMEOUT,
        signal: this.signal,
      })
      .catch((error: unknown) => {
        throw error instanceof HttpError ? new TelegramError(`Telegram at ${error.message}.`, null) : error;
      });
    const reply = envelope.safeParse(parseJson(text)).data;
    if (reply && !reply.ok) throw new TelegramError(this.explain(status, reply.description), status, reply.parameters);
    const result = schema.safeParse(reply?.result);
    if (reply && result.success) return result.data;
    throw new TelegramError(`The answer (HTTP ${status}) was not Telegram's: is a sign-in page in the way?`, null);
  }

  private explain(status: number, description: string): string {
    if (status === 401 || status === 404) {
      return `Telegram refused ${this.settings.tokenSource}. Copy the token again from BotFather.`;
    }
    const said = `Telegram said "${description}".`;
    if (status === 403) return `${said} Unblock the bot and press Start, or add it to the group again.`;
    if (status === 409) return `${said} Another program reads this bot: set telegram.listen to false.`;
    if (/chat not found/i.test(description)) return `${said} Check TELEGRAM_CHAT_ID, and press Start in the chat.`;
    if (/thread not found/i.test(description)) return `${said} Check telegram.topic in config.yaml.`;
    return said;
  }
}

/** How long to wait before another attempt; null to give up. */
function retryPause(error: TelegramError, attempt: number, elapsed: number): number | null {
  const pause = RETRY_PAUSES[attempt];
  if (pause === undefined) return null;
  if (error.status === 429) {
    const asked = (error.parameters?.retry_after ?? 1) * SECOND;
    return asked <= LONGEST_RETRY_AFTER ? asked : null;
  }
  // After a hang the message may well have arrived; if not, the next beat brings the same news.
  const passing = error.status === null || error.status >= 500;
  return passing && elapsed < REQUEST_TIMEOUT ? pause : null;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
