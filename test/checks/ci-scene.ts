import { rmSync } from "node:fs";
import { createContext } from "../../src/app/context.ts";
import { loadLedger, saveLedger } from "../../src/ledger/store.ts";

import { faults } from "../support/index.ts";

/** A fault that answers with this JSON. */
export const answering = (body, status = 200) =>
  faults.reply({ status, body: JSON.stringify(body), headers: { "content-type": "application/json" } });

/** A failure that is not tried again, and so takes no time. */
export const REFUSAL = answering({ message: "No" }, 403);

/** Jobs by name: `{ backend: "skipped" }`. */
export const jobs = (outcomes) => ({ jobs: Object.entries(outcomes).map(([name, outcome]) => ({ name, outcome })) });

/** The CI check's findings that a beat ended: `resolved`, or the reason why one was dropped. */
export const endings = ({ ended }) => ended.map(({ dropped }) => dropped ?? "resolved");

export function loseCache(box) {
  rmSync(box.path("state/cache"), { recursive: true, force: true });
}

export function editLedger(box, edit) {
  const { home } = createContext(box.env);
  saveLedger(home, edit(loadLedger(home)));
}

export function replaceEvidence(box, evidence) {
  editLedger(box, (ledger) => ({
    ...ledger,
    evidence: Object.fromEntries(Object.keys(ledger.evidence).map((key) => [key, evidence])),
  }));
}
