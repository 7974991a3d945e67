import { type Clock, DAY, SECOND } from "../clock.ts";
import { rivalPoller } from "./errors.ts";

export interface Update {
  update_id: number;
  message?: object;
  edited_message?: object;
}

export interface Poll {
  offset?: number;
  limit?: number;
  timeout?: number;
  allowed_updates?: string[];
}

const PAGE = 100;
/** Shorter than any real long poll, so that tests do not wait. */
const LONGEST_POLL = SECOND;

/** What users have sent and the bot has not yet confirmed. */
export class UpdateQueue {
  /** Sticky, as on the real service; empty means every kind. */
  allowed: string[] = [];
  private queued: { update: Update; at: number }[] = [];
  private nextId = 700_000_001;
  private waiting: { wake(): void; evict(error: Error): void } | undefined;

  constructor(private readonly clock: Clock) {}

  get pending(): Update[] {
    return this.queued.filter(({ at }) => at > this.clock.ago(DAY)).map(({ update }) => update);
  }

  /** As after an idle week. */
  restartIds(from = 1000): void {
    this.nextId = from;
  }

  add(kind: "message" | "edited_message", message: object): void {
    if (this.allowed.length > 0 && !this.allowed.includes(kind)) return;
    this.queued.push({ update: { update_id: this.nextId++, [kind]: message }, at: this.clock.now() });
    this.waiting?.wake();
  }

  async poll({ offset = 0, limit = PAGE, timeout = 0, allowed_updates }: Poll): Promise<Update[]> {
    this.waiting?.evict(rivalPoller());
    this.allowed = allowed_updates ?? this.allowed;
    this.queued =
      offset < 0 ? this.queued.slice(offset) : this.queued.filter(({ update }) => update.update_id >= offset);
    if (this.pending.length === 0 && timeout > 0) await this.waitForUpdate();
    return this.pending.slice(0, Math.min(limit, PAGE));
  }

  private waitForUpdate(): Promise<void> {
    return new Promise((wake, evict) => {
      this.waiting = { wake, evict };
      setTimeout(wake, LONGEST_POLL).unref();
    });
  }
}
