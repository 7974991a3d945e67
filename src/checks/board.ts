import { causeOf } from "../github/faults.ts";
import { ownerOf } from "../github/names.ts";
import { isClosed } from "../github/repository.ts";
import { type Finding, notChecked, RESOLVED } from "../ledger/types.ts";
import { explain } from "../system/errors.ts";
import { type Blocker, clearBlocker, openBlockers } from "../workspace/blockers.ts";
import type { Machine, MachineCheck } from "./types.ts";

/** The workspaces that are blocked. A blocker that has lost its ground is cleared from the board. */
export const board: MachineCheck = {
  name: "blockers",
  on: "machine",
  async run(machine) {
    try {
      const findings = openBlockers(machine.home).map(async (blocker) => {
        const { over, doubt } = await examine(machine, blocker);
        if (!over) return [describe(machine, blocker, doubt)];
        if (!machine.dryRun) clear(machine, blocker, over);
        return [];
      });
      return { findings: (await Promise.all(findings)).flat(), unchecked: null, endOf: () => RESOLVED };
    } catch (error) {
      const reason = `The workspace board cannot be read: ${explain(error)}`;
      return notChecked({ key: "board", reason, mend: null, needsUser: true });
    }
  },
};

/** `over` says why it no longer blocks, and `doubt` why that could not be learned. */
async function examine({ github }: Machine, { on, cloneDeleted }: Blocker): Promise<{ over?: string; doubt?: string }> {
  if (cloneDeleted) return { over: "its clone was deleted" };
  if (!on) return {};
  try {
    const closed = await github.readAt(ownerOf(on.repo), `/repos/${on.repo}/issues/${on.number}`, isClosed);
    return closed ? { over: `${on.repo}#${on.number} is closed` } : {};
  } catch (error) {
    return { doubt: causeOf(error).reason };
  }
}

function clear({ home, now }: Machine, blocker: Blocker, why: string): void {
  try {
    clearBlocker(home, blocker, why, now);
  } catch {
    // It is over all the same, and the next beat tries again.
  }
}

function describe({ github }: Machine, blocker: Blocker, doubt?: string): Finding {
  const { id, workspaceId, workspaceName, reason, since, on } = blocker;
  return {
    key: `workspace:${workspaceId}`,
    kind: "blocker",
    target: { workspace: { id: workspaceId, name: workspaceName } },
    detail: [reason, on && `waits on ${on.repo}#${on.number}`, doubt].filter(Boolean).join(" · "),
    url: on && `https://${github.host}/${on.repo}/issues/${on.number}`,
    since,
    marks: [id],
  };
}
