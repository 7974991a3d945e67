import { causeOf } from "../github/faults.ts";
import { hasNews, isOpen, type Ledger, scopeKey } from "../ledger/ledger.ts";
import { type Inspection, notChecked, type Scope } from "../ledger/types.ts";
import type { Check, Previous } from "./types.ts";

/** What the ledger holds of a scope, with its evidence not yet checked by any schema. */
export type Recall = (scope: Scope) => Previous<unknown>;

export function recallFrom({ findings, evidence }: Ledger): Recall {
  const open = new Map<string, Previous<unknown>["findings"]>();
  for (const { scope, finding, told } of findings.filter(isOpen)) {
    const own = open.get(scopeKey(scope)) ?? [];
    own.push({ ...finding, isTold: !hasNews(finding.marks, told) });
    open.set(scopeKey(scope), own);
  }
  return (scope) => ({ evidence: evidence[scopeKey(scope)] ?? null, findings: open.get(scopeKey(scope)) ?? [] });
}

/** Never throws. The check gets its own copy of the evidence, so one that fails half-way spoils nothing. */
export async function runCheck<Subject>(
  check: Check<Subject, unknown>,
  subject: Subject,
  scope: Scope,
  recall: Recall,
): Promise<Inspection> {
  const { findings, evidence: stored } = recall(scope);
  try {
    const evidence = (stored !== null && check.evidence?.safeParse(stored).data) || null;
    return { ...scope, ...(await check.run(subject, { findings, evidence })) };
  } catch (error) {
    return { ...scope, ...notChecked(causeOf(error)) };
  }
}
