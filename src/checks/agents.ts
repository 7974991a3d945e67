import * as z from "zod";
import { withoutSecrets } from "../agents/asks.ts";
import { connectedPrograms, runnerOf } from "../agents/connections.ts";
import { KEY_PREFIX } from "../agents/marks.ts";
import { isProgram, PROGRAMS, type ProgramName } from "../agents/programs.ts";
import { forgetSession, isAlive, loadSessions } from "../agents/sessions.ts";
import { judge, type Trouble } from "../agents/trouble.ts";
import type { Sighting } from "../agents/types.ts";
import { type Cause, dropped, type Finding, notChecked } from "../ledger/types.ts";
import { explain } from "../system/errors.ts";
import { Board } from "../workspace/board.ts";
import { findClone } from "../workspace/clones.ts";
import { releaseClaims } from "../workspace/inbox.ts";
import type { Machine, MachineCheck } from "./types.ts";

const time = z.number().optional();
const evidence = z.record(
  z.string(),
  z.object({ idleAfter: time, movedAfter: time, waitingSince: time, diedAt: time }),
);

/** The agents of each connected program that are stuck or dead, whether or not they say so. */
export const agents: MachineCheck<z.infer<typeof evidence>> = {
  name: "blockers",
  on: "machine",
  evidence,
  parts: ({ home }) => connectedPrograms(home),
  async run(machine, previous) {
    const { part: program, config, home, now, dryRun } = machine;
    if (!isProgram(program)) throw new Error(`There is no agent program ${program}.`);
    const seenBefore = previous.evidence ?? {};
    let sightings: Sighting[];
    try {
      sightings = await look(machine, program, Object.keys(seenBefore));
    } catch (error) {
      return notChecked(cannotTell(program, explain(error)));
    }

    const board = readableBoard(machine);
    const verdicts = sightings.map((sighting) => {
      const { id, session } = sighting;
      const workspaceId = session ? session.workspace : cloneAt(sighting.cwd);
      const workspace = { id: workspaceId, name: board?.nameOf(workspaceId) ?? workspaceId };
      const unblockedAt = board?.member(workspaceId)?.unblockedAt ?? 0;
      const verdict = judge(sighting, seenBefore[id] ?? {}, { now, unblockedAt, ...config.agents });
      // A script that is run again and again into the same trouble is one finding.
      const keyOf = (kind: Finding["kind"]) =>
        KEY_PREFIX + (kind === "death" && session?.isUnattended ? workspaceId : id);
      return { ...verdict, id, session, workspace, keyOf };
    });

    for (const { id, session, seen, isOver, workspace } of dryRun ? [] : verdicts) {
      if (seen.diedAt && !seenBefore[id]?.diedAt && board) releaseWork(machine, workspace.id);
      if (session && isOver) forgetSession(home, session);
    }
    const findings = verdicts.flatMap(({ keyOf, workspace, trouble }) =>
      trouble ? [describe(machine, program, trouble, { key: keyOf(trouble.kind), target: { workspace } })] : [],
    );
    const [unknown] = sightings.flatMap(({ activity }) => (activity.is === "unknown" ? [activity.why] : []));
    const hidesOnly = verdicts
      .filter(({ ending, trouble }) => !ending && !trouble)
      .flatMap(({ keyOf }) => [keyOf("blocker"), keyOf("death")]);
    return {
      findings: [...new Map(findings.map((finding) => [finding.key, finding])).values()],
      unchecked: unknown ? { ...cannotTell(program, unknown), hidesOnly } : null,
      evidence: Object.fromEntries(verdicts.filter(({ isOver }) => !isOver).map(({ id, seen }) => [id, seen])),
      endOf({ key, kind }) {
        const verdict = verdicts.find((each) => each.keyOf(kind) === key && (kind !== "death" || each.seen.diedAt));
        // Only a new start in its workspace takes away the record of a death, which is never mended.
        return verdict?.ending ?? dropped(kind === "death" ? "an agent has started there again" : "its agent is gone");
      },
    };
  },
};

async function look(machine: Machine, program: ProgramName, seenIds: string[]): Promise<Sighting[]> {
  const { home, secrets, stop, now, isPulse } = machine;
  const watcher = await PROGRAMS[program].watcher();
  const sessions = loadSessions(home, program);
  // A beat always asks, and so finds the agents that were started before `connect` and have no hooks.
  const mayBeRunning =
    !isPulse || sessions.some(isAlive) || seenIds.some((id) => !sessions.some((each) => each.id === id));
  const run = mayBeRunning ? runnerOf(home, secrets, program, stop) : null;
  const sightings = await watcher.look(run, () => loadSessions(home, program), now);
  // heartbeat's own calls of a model run there.
  return sightings.filter((sighting) => sighting.session || sighting.cwd !== home.root);
}

function describe(
  { secrets }: Machine,
  program: ProgramName,
  trouble: Trouble,
  place: Pick<Finding, "key" | "target">,
): Finding {
  const { kind, words, why, since, mark } = trouble;
  // Words from a transcript have passed no hook.
  const detail = `${PROGRAMS[program].title} ${withoutSecrets(words, secrets.redact)}`;
  return { ...place, kind, detail, why, url: null, since, marks: [mark] };
}

function cannotTell(program: ProgramName, why: string): Cause {
  return {
    key: `agents-${program}`,
    reason: `It is not known whether ${PROGRAMS[program].title}'s agents are stuck: ${why}`,
    mend: `Run heartbeat doctor. If you no longer use it, run: heartbeat disconnect ${program}`,
    needsUser: false,
  };
}

/** The board's own check tells of a board that cannot be read, which must not hide a stuck agent too. */
function readableBoard({ home }: Machine): Board | null {
  try {
    return new Board(home);
  } catch {
    return null;
  }
}

function cloneAt(folder: string): string {
  try {
    return findClone(folder);
  } catch {
    return folder;
  }
}

function releaseWork({ home, now }: Machine, workspaceId: string): void {
  const isOccupied = loadSessions(home).some((other) => other.workspace === workspaceId && isAlive(other));
  try {
    if (!isOccupied) releaseClaims(home, workspaceId, "its agent died", now);
  } catch {
    // The death must be told even on a full disk, and `claim --force` takes the work over.
  }
}
