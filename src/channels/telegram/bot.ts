import * as z from "zod";
import { type Http, HttpError } from "../../system/http.ts";
import {
  ChannelError,
  type Failure,
  noReply,
  parseJson,
  REQUEST_TIMEOUT,
  strangeReply,
  withRetries,
} from "../retry.ts";
import type { BotSettings } from "./settings.ts";

const envelope = z.object({
  ok: z.boolean(),
  result: z.unknown().optional(),
  description: z.string().default(""),
  parameters: z.object({ retry_after: z.number().optional(), migrate_to_chat_id: z.number().optional() }).optional(),
});

export class TelegramError extends ChannelError {
  constructor(
    message: string,
    failure: Failure,
    /** The new id of a group that has become a supergroup. */
    readonly movedTo?: number,
  ) {
    super(message, failure);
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
  call<T>(method: string, parameters: object, schema: z.ZodType<T>): Promise<T> {
    return withRetries(() => this.callOnce(method, parameters, schema), { sound: false, signal: this.signal });
  }

  /** As `call`, for the one method that can ring a phone. */
  sendMessage<T>(parameters: object, sound: boolean, schema: z.ZodType<T>): Promise<T> {
    const attempt = (sound: boolean) =>
      this.callOnce("sendMessage", { ...parameters, disable_notification: !sound }, schema);
    return withRetries(attempt, { sound, signal: this.signal });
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
        throw error instanceof HttpError ? new TelegramError(`Telegram at ${error.message}.`, noReply(error)) : error;
      });
    const reply = envelope.safeParse(parseJson(text)).data;
    if (reply && !reply.ok) {
      const { retry_after: retryAfter, migrate_to_chat_id: movedTo } = reply.parameters ?? {};
      throw new TelegramError(this.explain(status, reply.description), { status, retryAfter }, movedTo);
    }
    const result = schema.safeParse(reply?.result);
    if (reply && result.success) return result.data;
    throw new TelegramError(
      `The answer (HTTP ${status}) was not Telegram's: is a sign-in page in the way?`,
      strangeReply(status),
    );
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
