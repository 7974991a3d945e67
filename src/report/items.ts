import { isOpen } from "../ledger/ledger.ts";
import { isOld } from "../ledger/progress.ts";
import type { Reason } from "../ledger/reasons.ts";
import type { FindingItem } from "../ledger/report.ts";
import { itemKey } from "../ledger/target.ts";

/** An item goes where the first of these that it has would. */
const PRECEDENCE: Reason[] = ["new", "reminder", "working", "open", "muted", "dropped", "resolved", "came-and-went"];

/** What a reader takes for one thing: a pull request, a push that broke several workflows, or a lone finding. */
export interface Item {
  reason: Reason;
  /** None of them has had news for a week. */
  isOld: boolean;
  /** Most urgent first. */
  findings: [FindingItem, ...FindingItem[]];
}

/** In the order of their most urgent findings. What has ended is kept apart from what is open. */
export function itemsOf(findings: FindingItem[], now: number): Item[] {
  const groups = new Map<string, Item["findings"]>();
  for (const each of findings) {
    const key = `${itemKey(each.scope.repo, each.finding)} ${isOpen(each)} ${each.dropped}`;
    if (!groups.get(key)?.push(each)) groups.set(key, [each]);
  }
  return [...groups.values()].map((group) => ({
    reason: PRECEDENCE.find((reason) => group.some((each) => each.reason === reason)) ?? "open",
    isOld: group.every((each) => isOpen(each) && isOld(each, now)),
    findings: group,
  }));
}
