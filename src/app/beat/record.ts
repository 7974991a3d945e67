import { existsSync, rmSync, writeFileSync } from "node:fs";
import type { Receipt } from "../../channels/types.ts";
import { saveLastGood } from "../../config/last-good.ts";
import type { Config } from "../../config/schema.ts";
import { acknowledge } from "../../ledger/acknowledge.ts";
import { digestOf, noteGap, recordBeat } from "../../ledger/history.ts";
import type { Delivery, Ledger } from "../../ledger/ledger.ts";
import { endedMutes, loadMutes, removeMute } from "../../ledger/mutes.ts";
import { observe } from "../../ledger/observe.ts";
import { partToSend, type Report, reportOf } from "../../ledger/report.ts";
import { saveLedger } from "../../ledger/store.ts";
import { isWhole } from "../../ledger/types.ts";
import { unsavedMark, withoutMemory } from "../../ledger/unsaved.ts";
import { errorCode, errorMessage } from "../../system/errors.ts";
import type { Runtime } from "../runtime.ts";
import type { Look } from "./look.ts";

const DISK_FAULTS: Record<string, string> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EROFS: "the disk is read-only",
  EACCES: "permission is denied",
};

/** Enters what a beat saw, and saves that before anything is sent, so that a beat killed from here on loses nothing. */
export async function recordLook(
  run: Runtime,
  before: Ledger,
  seen: Look,
  now: number,
  dryRun: boolean,
): Promise<{ ledger: Ledger; report: Report }> {
  const { home, config } = run;
  const { mutes, faults } = loadMutes(home.mutes);
  const notices = [...seen.observation.notices, ...faults.map((text) => ({ text, lasting: true }))];
  const observation = { ...seen.observation, notices };
  const observed = observe(isWhole(observation) ? noteGap(before, config.every, now) : before, observation, now);
  const ledger = await withWorkspaces(run, observed, now);
  const report = reportOf(ledger, observation, {
    now,
    mutes,
    remindAfter: config.remindAfter,
    grace: config.pulls.grace,
  });
  if (dryRun) return { ledger, report };

  const diskFault = tryWriting(() => saveLedger(home, withBeat(config, ledger, report, "failed")));
  tryWriting(() =>
    diskFault ? writeFileSync(unsavedMark(home), "", { mode: 0o600 }) : rmSync(unsavedMark(home), { force: true }),
  );
  if (config.repos && !seen.fault) tryWriting(() => saveLastGood(home, config));
  for (const { id } of endedMutes(mutes, ledger, now)) tryWriting(() => removeMute(home.mutes, id));
  if (!diskFault) return { ledger, report };
  const notice = `⚠️ Nothing can be saved in ${home.state}: ${diskFault}. Until that is mended, old findings are listed as new.`;
  return { ledger, report: withoutMemory(report, before, notice, config) };
}

/** Without workspaces, or with a board that cannot be read, which its check tells, all work is the person's. */
async function withWorkspaces({ home }: Runtime, ledger: Ledger, now: number): Promise<Ledger> {
  const alone = { ...ledger, waiting: ledger.waiting.filter(({ kind, target }) => kind !== "merge" || target.isOwn) };
  if (!existsSync(home.board)) return alone;
  const { assign } = await import("../handover/assign.ts");
  try {
    return assign(home, ledger, now);
  } catch {
    return alone;
  }
}

/** Enters what became of the message. */
export function recordDelivery({ home, config }: Runtime, ledger: Ledger, report: Report, receipt: Receipt): Ledger {
  // Printing counts as telling, unless this home has a channel and only this shell lacks the variables.
  const isPrintEnough = receipt.delivery === "off" && ledger.audience === "terminal";
  let settled = receipt.delivery === "sent" || isPrintEnough ? acknowledge(ledger, partToSend(report)) : ledger;
  if (receipt.delivery === "sent") settled = { ...settled, quietMessage: receipt.quietMessage ?? null };
  else if (receipt.mayHaveArrived) settled = { ...settled, lastUnconfirmed: report.now };
  // If this fails the news is told again, and the next message names the disk.
  settled = withBeat(config, settled, report, receipt.delivery);
  tryWriting(() => saveLedger(home, settled));
  return settled;
}

function withBeat({ repos }: Config, ledger: Ledger, { now, status, observation }: Report, delivery: Delivery): Ledger {
  if (!isWhole(observation)) return ledger;
  return recordBeat(ledger, { at: now, status, delivery, repos: observation.repos.length, watched: digestOf(repos) });
}

/** Gives why the write failed, if it did. */
function tryWriting(write: () => void): string | null {
  try {
    write();
    return null;
  } catch (error) {
    return DISK_FAULTS[errorCode(error) ?? ""] ?? errorCode(error) ?? errorMessage(error);
  }
}
