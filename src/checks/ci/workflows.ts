import { actions, type Run, type Workflow } from "../../github/actions.ts";
import type { Reader } from "../../github/reader.ts";
import { DAY, HOUR } from "../../system/duration.ts";
import type { Places } from "./places.ts";

const OFF_BY_CHOICE = ["deleted", "disabled_manually", "disabled_fork"];
/** GitHub switches schedules off after 60 days without activity. */
const DORMANT_AFTER = 50 * DAY;

/** The workflow list, up to half a day old. Repositories differ in how old, so that no one beat asks for all. */
export function recallWorkflows(rest: Reader, repo: string): Promise<Workflow[]> {
  const spread = [...repo].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 0) / 997;
  return rest.pages((6 + 6 * spread) * HOUR, actions.workflows);
}

export function watchWorkflows(rest: Reader): Promise<Workflow[]> {
  return rest.pages("watch", actions.workflows);
}

/** Null for a ruleset's workflow, which counts. The list lacks both those and deleted ones. */
export async function findWorkflow(rest: Reader, listed: Workflow[], id: number): Promise<Workflow | null> {
  return listed.find((workflow) => workflow.id === id) ?? rest.recall(actions.workflow(id), DAY);
}

export function isCounted(workflow: Workflow, places: Places): boolean {
  return !OFF_BY_CHOICE.includes(workflow.state) && !places.isIgnoredWorkflow(workflow);
}

export function isSwitchedOff(workflow: Workflow): boolean {
  return workflow.state === "disabled_inactivity";
}

export function mayBeSwitchedOff(runs: Run[], now: number): boolean {
  const isActivity = (run: Run) => run.event === "push" && now - run.createdAt < DORMANT_AFTER;
  return runs.some((run) => run.event === "schedule") && !runs.some(isActivity);
}
