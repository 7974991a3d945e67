import { readAt, type Visit } from "../app/collect/repos.ts";
import { causeOf } from "../github/faults.ts";
import { webHost } from "../github/host.ts";
import { ownerOf } from "../github/names.ts";
import { isClosed } from "../github/repository.ts";
import type { Finding, Inspection } from "../ledger/types.ts";
import { explain } from "../system/errors.ts";
import { type Blocker, clearBlocker, openBlockers } from "../workspace/blockers.ts";

const SCOPE = { check: "blockers", repo: null } as const;

/** The workspaces that are blocked. A blocker that has lost its ground is cleared from the board. */
export async function inspectBoard(visit: Visit, dryRun: boolean): Promise<Inspection> {
  try {
    const findings = openBlockers(visit.run.home).map(async (blocker) => {
      const { over, doubt } = await examine(visit, blocker);
      if (!over) return [describe(visit, blocker, doubt)];
      if (!dryRun) clear(visit, blocker, over);
      return [];
    });
    return { ...SCOPE, findings: (await Promise.all(findings)).flat(), cause: null };
  } catch (error) {
    const reason = `The workspace board cannot be read: ${explain(error)}`;
    return { ...SCOPE, findings: [], cause: { key: "board", reason, mend: null, needsUser: true } };
  }
}

/** `over` says why it no longer blocks, and `doubt` why that could not be learned. */
async function examine(visit: Visit, { on, cloneDeleted }: Blocker): Promise<{ over?: string; doubt?: string }> {
  if (cloneDeleted) return { over: "its clone was deleted" };
  if (!on) return {};
  try {
    const closed = await readAt(visit, ownerOf(on.repo), `/repos/${on.repo}/issues/${on.number}`, isClosed);
    return closed ? { over: `${on.repo}#${on.number} is closed` } : {};
  } catch (error) {
    return { doubt: causeOf(error).reason };
  }
}

function clear({ run, now }: Visit, blocker: Blocker, why: string): void {
  try {
    clearBlocker(run.home, blocker, why, now);
  } catch {
    // It is over all the same, and the next beat tries again.
  }
}

function describe({ github }: Visit, blocker: Blocker, doubt?: string): Finding {
  const { id, workspaceId, workspaceName, reason, since, on } = blocker;
  return {
    key: `workspace:${workspaceId}`,
    kind: "blocker",
    subject: `workspace ${workspaceName}`,
    detail: [reason, on && `waits on ${on.repo}#${on.number}`, doubt].filter(Boolean).join(" · "),
    url: on && `https://${webHost(github.apiUrl)}/${on.repo}/issues/${on.number}`,
    since,
    marks: [id],
  };
}
