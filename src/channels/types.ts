import type { Delivery, Ledger } from "../ledger/ledger.ts";
import type { Layout } from "../report/layout.ts";
import type { Chat } from "./telegram/chat.ts";

/** A report on its way, with what a channel needs to decide how to send it. */
export interface Parcel {
  layout: Layout;
  now: number;
  sound: boolean;
  /** It says something that the last delivered report did not. */
  changed: boolean;
  /** It says something that no later report will repeat, so it must not be rewritten. */
  isUnique: boolean;
  /** Send it even where the channel would hold it back. */
  insist: boolean;
  /** When a report was last delivered; 0 for never. */
  lastSent: number;
  quietMessage: Ledger["quietMessage"];
}

export type Receipt =
  | { delivery: "sent"; text: string; messageId?: number; quietMessage?: Ledger["quietMessage"] }
  | { delivery: Exclude<Delivery, "sent">; text: string; why: string; mayHaveArrived?: boolean };

/** Text beside the reports: a task's, or the model's. */
export interface Note {
  text: string;
  sound: boolean;
  /** The user or heartbeat wrote it. In any other, nothing can be tapped. */
  isTrusted: boolean;
  asksForReply?: boolean;
  /** The `messageId` of what it follows up. */
  replyTo?: number;
}

/** Where a home reports. */
export interface Channel {
  name: "telegram" | "ntfy" | "slack" | "discord" | "terminal";
  /** An address of the service that holds no secret, to learn whether the network is up. */
  origin: string | null;
  /** Only the user can read it. */
  isPrivate: boolean;
  /** Only Telegram listens. */
  chat?: Chat;
  /** The text that `send` would send. */
  render(layout: Layout): string;
  /** `sent` only once the service has confirmed it. A refusal or an outage is `failed`, and is not thrown. */
  send(parcel: Parcel): Promise<Receipt>;
  /** Gives the message's id, where the service has such. Throws unless it was confirmed. */
  say(note: Note): Promise<number | undefined>;
}
