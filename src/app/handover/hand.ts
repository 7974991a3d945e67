import { createHash } from "node:crypto";
import pLimit from "p-limit";
import { wakeAgents } from "../../agents/wake.ts";
import { type FindingEntry, isOpen, type Ledger } from "../../ledger/ledger.ts";
import { saveLedger } from "../../ledger/store.ts";
import { explain } from "../../system/errors.ts";
import { untrusted } from "../../system/untrusted.ts";
import { handFinding } from "../../workspace/inbox.ts";
import type { Runtime } from "../runtime.ts";
import { describeForAgent } from "../show/show.ts";
import { countWakes, unhanded, workOf } from "./assign.ts";

const AT_ONCE = 6;
/** More than this many pieces of one finding's news are not remembered. */
const MOST_PIECES = 500;

/** Puts each finding's news in its workspace's inbox, and wakes the agent there. What fails is tried by the next beat. */
export async function handOver(run: Runtime, ledger: Ledger): Promise<void> {
  const due = ledger.findings.filter((entry) => isOpen(entry) && unhanded(entry).length > 0);
  if (due.length === 0) return;
  try {
    const now = run.now();
    const wakes = countWakes(run.home, now);
    const parcels = await pLimit(AT_ONCE).map(due, async (entry) => ({ entry, text: await textOf(run, entry) }));
    const woken: string[] = [];
    for (const { entry, text } of parcels) {
      const pieces = unhanded(entry);
      const to = entry.finding.holder?.id ?? "";
      const wake = wakes(entry) === "wake";
      // The board refuses a key that it has, so a beat that is killed here hands nothing twice.
      const key = createHash("sha256")
        .update([entry.id, ...pieces].join("\n"))
        .digest("hex")
        .slice(0, 24);
      if (handFinding(run.home, { to, key, text, wake, pull: workOf(entry) }, now) && wake) woken.push(to);
      entry.handed = [...(entry.handed ?? []), ...pieces].slice(-MOST_PIECES);
    }
    await wakeAgents(run, woken);
    saveLedger(run.home, ledger);
  } catch (error) {
    run.log(`Findings were not handed to their agents: ${explain(error)}`);
  }
}

async function textOf(run: Runtime, entry: FindingEntry): Promise<string> {
  const view = await describeForAgent(run, { ...entry, reason: "working", mute: undefined });
  const advice = `If it needs a person, run: heartbeat workspace block "<what you need>"`;
  return run.secrets.redact(`${entry.id}\n${advice}\n${untrusted("github", view)}`);
}
