import * as z from "zod";
import { allEnded, type Cause, dropped, notChecked, type Outcome } from "../ledger/types.ts";
import { explain } from "../system/errors.ts";
import { auditBoard, conflictCopies } from "../workspace/audit.ts";
import { Board } from "../workspace/board.ts";
import { claimedReferences, releaseClaim } from "../workspace/claims.ts";
import { entriesFile, hasBoard } from "../workspace/entries.ts";
import { mailAfter } from "../workspace/mail.ts";
import { judgeBlockers } from "./board/blockers.ts";
import { hasClosed, write } from "./board/effects.ts";
import type { Machine, MachineCheck, Previous } from "./types.ts";

const evidence = z.object({
  sound: z.object({ length: z.int().nonnegative(), digest: z.string(), stamp: z.string() }).nullable(),
  /** The last entry that was searched for words to the owner. */
  mailedUpTo: z.string().nullable(),
});
type Evidence = z.infer<typeof evidence>;

/** The workspaces that are blocked, and what they wrote to the owner. It also ends claims on work that has closed. */
export const board: MachineCheck<Evidence> = {
  name: "blockers",
  on: "machine",
  evidence,
  async run(machine, previous) {
    try {
      const exists = hasBoard(machine.home);
      const conflict = conflictCause(machine);
      if (exists) return await inspect(machine, previous, conflict);
      return conflict ? notChecked(conflict) : allEnded(dropped("the board was deleted"));
    } catch (error) {
      const reason = `The workspace board cannot be read: ${explain(error)}`;
      return notChecked({ key: "board", reason, mend: null, needsUser: true });
    }
  },
};

async function inspect(
  machine: Machine,
  previous: Previous<Evidence>,
  conflict: Cause | null,
): Promise<Outcome<Evidence>> {
  const { home, now } = machine;
  const { sound, isAppended, damagedLine } = auditBoard(home, previous.evidence?.sound ?? null);
  const board = new Board(home, { afresh: !isAppended });
  const { mail, upTo } = mailAfter(board, previous.evidence?.mailedUpTo ?? null, now);
  const [blockers] = await Promise.all([judgeBlockers(machine, board, previous), releaseClosedWork(machine, board)]);
  write(machine, () => board.saveCopyIfDue());
  const unchecked = conflict ?? (damagedLine ? damageCause(machine, damagedLine) : null);
  return { ...blockers, unchecked, mail, evidence: { sound, mailedUpTo: upTo } };
}

/** A claim that GitHub cannot be asked about stands. */
async function releaseClosedWork(machine: Machine, board: Board): Promise<void> {
  if (machine.isPulse || machine.dryRun) return;
  const releases = claimedReferences(board).map(async (claim) => {
    const isClosed = await hasClosed(machine, claim.on).catch(() => false);
    if (isClosed) write(machine, () => releaseClaim(board, claim, "it is closed", machine.now));
  });
  await Promise.all(releases);
}

function conflictCause({ home }: Machine): Cause | null {
  const [copy] = conflictCopies(home);
  if (!copy) return null;
  return {
    key: "board-conflict",
    reason: `A sync tool's conflict copy may hold the board's newer entries: ${copy}`,
    mend: "Keep the newer of the two as entries.jsonl, move the other away, and stop syncing that folder.",
    needsUser: true,
  };
}

function damageCause({ home }: Machine, line: number): Cause {
  return {
    key: "board-damage",
    reason: `Line ${line} of ${entriesFile(home)} is damaged, and may hide a blocker`,
    mend: "Repair or delete that line.",
    needsUser: true,
  };
}
