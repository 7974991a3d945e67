import { basename } from "node:path";
import type { Job, Workflow } from "../../github/actions.ts";
import type { Layout } from "../../github/repository.ts";
import type { Finding } from "../../ledger/types.ts";
import { someOf } from "../../system/text.ts";
import { pullTarget } from "../pulls.ts";
import type { ExternalVerdict } from "./external.ts";
import type { Place } from "./places.ts";
import { isLockout } from "./runs.ts";
import { keyOf, type Trouble, type Verdict } from "./verdicts.ts";

const NOTES: Record<string, string> = { timed_out: "timed out", startup_failure: "could not start" };

export interface Particulars {
  workflow: Workflow | null;
  jobs: Job[];
  isTag: boolean;
}

export function describeTrouble({ key, place, trouble }: Verdict, particulars: Particulars, layout: Layout): Finding {
  const { run, mark, since } = trouble;
  const [job, ...otherJobs] = particulars.jobs;
  const name = particulars.workflow?.name ?? run.name ?? basename(run.path);
  const path = [isLockout(run) ? "Actions" : name || "workflow", job?.name, job?.step].filter(Boolean).join(" › ");
  const notes = [noteOn(trouble), otherJobs.length > 0 && `${otherJobs.length + 1} jobs failed`];
  const { kind, target } = locate(place, particulars.isTag || run.event === "release");
  return {
    key,
    kind,
    target: { ...target, run: { id: run.id, sha: run.sha, job: job?.id, step: job?.step ?? undefined } },
    detail: [path, ...notes].filter(Boolean).join(" · "),
    url: job?.url ?? `${layout.url}/actions/runs/${run.id}`,
    since,
    marks: [mark],
    lineage: run.own && run.branch ? `${run.workflowId} ${run.branch}` : undefined,
  };
}

function noteOn({ type, run }: Trouble): string | undefined {
  if (type === "cancelled") return "keeps being cancelled, as on a job timeout";
  if (type === "queued") return "still queued, is a runner down?";
  return NOTES[run.state];
}

export function describeSwitchedOff(workflow: Workflow, layout: Layout): Finding {
  const branch = layout.defaultBranch ?? "";
  return {
    key: keyOf({ kind: "watched", name: branch }, workflow.id),
    kind: "watched",
    target: { branch },
    detail: `${workflow.name} · GitHub switched its schedule off for inactivity`,
    url: `${layout.url}/actions/workflows/${encodeURIComponent(basename(workflow.path))}`,
    since: null,
    marks: ["switched-off"],
  };
}

export function describeExternal({ key, place, failure }: ExternalVerdict, layout: Layout): Finding {
  const { names, url, since } = failure;
  const page =
    place.kind === "pull" ? `${place.pull.url}/checks` : `${layout.url}/commits/${encodeURIComponent(place.name)}`;
  return {
    key,
    ...locate(place, false),
    detail: someOf(names, 3) || "another CI service",
    // A status links wherever its author likes.
    url: url && /^https?:\/\//.test(url) && URL.canParse(url) ? url : page,
    since,
    marks: names.length > 0 ? names : ["failed"],
  };
}

function locate(place: Place, isRelease: boolean): Pick<Finding, "kind" | "target"> {
  if (place.kind === "pull") return { kind: "pull", target: pullTarget(place.pull) };
  if (place.kind === "watched") return { kind: "watched", target: { branch: place.name } };
  return { kind: isRelease ? "release" : "branch", target: { branch: place.name } };
}
