import type { Home } from "../../config/home.ts";
import { KINDS } from "../../ledger/kinds.ts";
import { type FindingEntry, isOpen, type Ledger } from "../../ledger/ledger.ts";
import { DAY } from "../../system/duration.ts";
import { handedSince } from "../../workspace/inbox.ts";
import { findHolders } from "./holders.ts";

const WAKES_A_DAY = 5;

/** The ledger with each finding's workspace, and with those marked whose agents have been woken for the last time. */
export function assign(home: Home, ledger: Ledger, now: number): Ledger {
  const holderOf = findHolders(home);
  const wakes = countWakes(home, now);
  const findings = ledger.findings.map((entry) => {
    const { scope, finding } = entry;
    if (!isOpen(entry) || !scope.repo || KINDS[finding.kind].sounds !== "stalled") return entry;
    const held = { ...entry, finding: { ...finding, holder: holderOf(scope.repo, finding.target) } };
    return unhanded(held).length > 0 && wakes(held) === "ring" ? { ...held, isLooping: true } : held;
  });
  const waiting = ledger.waiting.filter(
    ({ kind, scope, target }) => kind !== "merge" || target.isOwn || holderOf(scope.repo ?? "", target),
  );
  return { ...ledger, findings, waiting };
}

/** The news that its agent has yet to get. For an agent each failed run is news, and not only the first of a streak. */
export function unhanded({ scope, finding, newsAt, handed = [] }: FindingEntry): string[] {
  const { holder, kind, marks, url } = finding;
  const needsPerson = kind === "obstacle" && scope.check === "ci";
  if (!holder || needsPerson) return [];
  const pieces = marks.map((mark) => `${holder.id} ${mark} ${newsAt[mark]}${scope.check === "ci" ? ` ${url}` : ""}`);
  return pieces.filter((piece) => !handed.includes(piece));
}

/** `acme/app#7`, or `acme/app@branch` without a pull request. */
export function workOf({ scope, finding: { target } }: FindingEntry): string {
  return `${scope.repo?.toLowerCase()}${target.pull ? `#${target.pull.number}` : `@${target.branch}`}`;
}

/** What more news for an entry's work leads to: its agent is woken, or the person is rung, or both have had enough. */
export function countWakes(home: Home, now: number): (entry: FindingEntry) => "wake" | "ring" | "neither" {
  const today = handedSince(home, now - DAY);
  return (entry) => {
    const own = today.filter(({ pull }) => pull === workOf(entry));
    // All that one beat hands over is one wake.
    if (new Set(own.filter(({ wake }) => wake).map(({ at }) => at)).size < WAKES_A_DAY) return "wake";
    return own.some(({ wake }) => !wake) ? "neither" : "ring";
  };
}
