import { Cron } from "croner";
import type { Run, Workflow } from "../../../github/actions.ts";
import { DAY, HOUR } from "../../../system/duration.ts";
import type { Trouble } from "../evidence.ts";
import type { Facts } from "../facts.ts";
import { keyOf } from "../keys.ts";
import type { Case } from "./failures.ts";
import type { Judgement } from "./types.ts";

const MISSED_TURNS = 3;
const LEAST_SILENCE = 2 * DAY;
/** GitHub starts scheduled runs late. */
const USUAL_DELAY = HOUR;
/** GitHub switches schedules off after 60 days without activity. */
const DORMANT_AFTER = 50 * DAY;

/** A schedule that its file still has, and that has missed three turns and two days. */
export function stoppedSchedule({ place, runs }: Case, facts: Facts): Trouble | null {
  const { layout, before, details, now } = facts;
  const scheduled = runs.filter((run) => run.event === "schedule").slice(-MISSED_TURNS);
  const last = scheduled.at(-1);
  if (!last || place.kind !== "watched" || place.name !== layout.defaultBranch) return null;
  const silentSince = Math.max(last.createdAt, before.offUntil[last.workflowId] ?? 0);
  if (now - silentSince < Math.max(LEAST_SILENCE, MISSED_TURNS * usualGap(scheduled))) return null;
  const missedAt = turnsAfter(silentSince, details.crons(last.path) ?? [])[MISSED_TURNS - 1];
  if (missedAt === undefined || now < missedAt + USUAL_DELAY) return null;
  return {
    type: "stopped",
    mark: `stopped:${last.id}`,
    since: Math.max(missedAt, silentSince + LEAST_SILENCE),
    runs: [last],
  };
}

/** By it, a weekly schedule's file is not read all week, and a schedule that was just made more frequent is not late. */
function usualGap(runs: Run[]): number {
  const gaps = runs.slice(1).map((run, index) => run.createdAt - (runs[index]?.createdAt ?? 0));
  return gaps.length > 0 ? Math.min(...gaps) : 0;
}

function turnsAfter(time: number, crons: string[]): number[] {
  const turns = crons.flatMap((cron) => {
    try {
      return new Cron(cron, { utcOffset: 0, sloppyRanges: true }).nextRuns(MISSED_TURNS, new Date(time)).map(Number);
    } catch {
      // GitHub fails a file with such a schedule on every push, which is a finding of its own.
      return [];
    }
  });
  return [...new Set(turns)].sort((one, other) => one - other);
}

/** Schedules that GitHub has switched off. That explains a stopped one, and gives way to a failure. */
export function judgeSwitchedOff(facts: Facts, judgement: Judgement): void {
  const { layout, runs, before, now } = facts;
  const isOff = ({ state }: Workflow) => state === "disabled_inactivity";
  const isActivity = (run: Run) => run.event === "push" && now - run.createdAt < DORMANT_AFTER;
  const mayBeOff =
    facts.workflows.some(isOff) ||
    [...judgement.troubled.map(({ trouble }) => trouble), ...Object.values(before.troubles)].length > 0 ||
    (runs.some((run) => run.event === "schedule") && !runs.some(isActivity));
  const place = { kind: "watched", name: layout.defaultBranch ?? "" } as const;
  for (const { id } of mayBeOff ? (facts.details.workflows() ?? facts.workflows).filter(isOff) : []) {
    const key = keyOf(place, id);
    const trouble: Trouble = { type: "switched-off", mark: "switched-off", since: null, runs: [] };
    const known = judgement.troubled.find((verdict) => verdict.key === key);
    if (!known) judgement.troubled.push({ key, place, trouble });
    else if (known.trouble.type === "stopped") known.trouble = trouble;
  }
}
