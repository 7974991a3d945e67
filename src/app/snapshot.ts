import { lastGoodConfig } from "../config/last-good.ts";
import type { Config } from "../config/schema.ts";
import { hasGap } from "../ledger/history.ts";
import { type BeatRecord, isOpen, type Status, statusOf, type WaitingEntry } from "../ledger/ledger.ts";
import { loadMutes } from "../ledger/mutes.ts";
import { type CauseItem, type FindingItem, openItems } from "../ledger/report.ts";
import { loadLedger } from "../ledger/store.ts";
import type { Context } from "./context.ts";

/** What is open now. Every view outside a beat is made from this, so none can say "all clear" above a finding. */
export interface Snapshot {
  now: number;
  /** Null while nothing is known: no whole beat is on record, and nothing is open. */
  status: Status | null;
  /** Most urgent first. */
  findings: FindingItem[];
  causes: CauseItem[];
  waiting: WaitingEntry[];
  /** A day of whole beats, oldest first. */
  beats: BeatRecord[];
  /** A beat was missed, so all this may be out of date. */
  overdue: boolean;
  /** As the last beat had it. */
  config: Config;
}

/** Needs no network, and works with a broken config. */
export function snapshot({ home, now: clock }: Pick<Context, "home" | "now">): Snapshot {
  const now = clock();
  const ledger = loadLedger(home);
  const config = lastGoodConfig(home);
  const status = statusOf(ledger);
  return {
    now,
    status: status === "clear" && ledger.beats.length === 0 ? null : status,
    findings: openItems(ledger, loadMutes(home.mutes).mutes, config.pulls.grace, now),
    causes: ledger.causes.filter(isOpen).map((entry) => ({ ...entry, reason: "open" })),
    waiting: ledger.waiting,
    beats: ledger.beats,
    overdue: hasGap(ledger, config.every, now),
    config,
  };
}
