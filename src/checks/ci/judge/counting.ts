import type { Run, Workflow } from "../../../github/actions.ts";
import type { Facts } from "../facts.ts";
import type { Places } from "../places.ts";
import { isLockout } from "../runs.ts";

type Standing = "counts" | "deleted" | "disabled" | "ignored";

/** Null for a ruleset's workflow. The list lacks both those and deleted ones. */
export function workflowOf(
  id: number,
  run: Run | undefined,
  { details, workflows }: Facts,
): Workflow | null | undefined {
  if (run && isLockout(run)) return null;
  const current = details.workflows();
  return (current ?? workflows).find((workflow) => workflow.id === id) ?? (current && details.workflow(id));
}

/** Whether a workflow counts, or why not. One of which nothing can be learned counts. */
export function standingOf(id: number, run: Run | undefined, facts: Facts): Standing {
  const workflow = workflowOf(id, run, facts);
  if (workflow) return standingOfWorkflow(workflow, facts.places);
  // A run's name can be anything, such as a commit's title, so it stands in only where there is no workflow.
  return run && facts.places.isIgnoredWorkflow(run) ? "ignored" : "counts";
}

export function standingOfWorkflow(workflow: Workflow, places: Places): Standing {
  if (workflow.state === "deleted") return "deleted";
  if (workflow.state === "disabled_manually" || workflow.state === "disabled_fork") return "disabled";
  return places.isIgnoredWorkflow(workflow) ? "ignored" : "counts";
}
