import { basename } from "node:path";
import type { Run } from "../../github/actions.ts";
import type { Cause, Finding } from "../../ledger/types.ts";
import { someOf } from "../../system/text.ts";
import { pullTarget } from "../pulls.ts";
import type { Trouble } from "./evidence.ts";
import type { Facts } from "./facts.ts";
import { workflowOf } from "./judge/counting.ts";
import { UNNAMED } from "./judge/external.ts";
import type { Judged } from "./judge/judge.ts";
import type { BlindSpot, Verdict } from "./judge/types.ts";
import { parseKey, refKey } from "./keys.ts";
import type { Place } from "./places.ts";
import { isLockout } from "./runs.ts";

const BY_TYPE: Partial<Record<Trouble["type"], string>> = {
  cancelled: "keeps being cancelled, as on a job timeout",
  queued: "still queued, is a runner down?",
  stopped: "its schedule has stopped running",
  "switched-off": "GitHub switched its schedule off for inactivity",
};
const BY_STATE: Record<string, string> = { timed_out: "timed out", startup_failure: "could not start" };

/** Puts a judgement into words. */
export function describe(facts: Facts, judged: Judged): { findings: Finding[]; blindSpot: Cause | null } {
  const troubles = judged.verdicts.map((verdict) =>
    verdict.trouble.type === "approval"
      ? describeApproval(verdict, facts, judged)
      : describeTrouble(verdict, facts, judged),
  );
  const external = judged.external.map((each) => describeExternal(each, facts, judged));
  return { findings: [...troubles, ...external], blindSpot: describeBlindSpots(judged.blindSpots) };
}

function describeTrouble({ key, place, trouble }: Verdict, facts: Facts, judged: Judged): Finding {
  const { type, mark, since } = trouble;
  const { url } = facts.layout;
  const workflowId = Number(parseKey(key).topic);
  const run = trouble.runs.at(-1);
  const [job, ...otherJobs] = (type === "failed" && run?.failedJobs) || [];
  const path = [nameOf(workflowId, run, facts), job?.name, job?.step].filter(Boolean).join(" › ");
  const notes = [
    BY_TYPE[type] ?? BY_STATE[run?.state ?? ""] ?? BY_STATE[job?.state ?? ""],
    otherJobs.length > 0 && `${otherJobs.length + 1} jobs failed`,
    run?.event === "merge_group" && "in the merge queue",
    place.kind === "merged" && "after the merge",
  ];
  const { kind, target } = locate(place, run, facts, judged);
  const shown = type === "stopped" ? undefined : run;
  const file = encodeURIComponent(basename(workflowOf(workflowId, run, facts)?.path ?? run?.path ?? ""));
  return {
    key,
    kind,
    target: { ...target, run: shown && { id: shown.id, sha: shown.sha, job: job?.id, step: job?.step ?? undefined } },
    detail: [path, ...notes].filter(Boolean).join(" · "),
    url: job?.url ?? (shown ? `${url}/actions/runs/${shown.id}` : `${url}/actions/workflows/${file}`),
    since,
    marks: [mark],
    lineage: lineageOf(key, place, run, facts),
  };
}

function describeApproval({ key, place, trouble }: Verdict, facts: Facts, judged: Judged): Finding {
  const { runs, mark, since } = trouble;
  const [run] = runs;
  const workflows = new Set(runs.map((each) => nameOf(each.workflowId, each, facts)));
  const waitedFor = runs.flatMap((each) => (each.state === "waiting" && facts.details.environments(each)) || []);
  const environments = new Set(waitedFor.map(({ name }) => name));
  const purpose = environments.size > 0 ? ` to deploy to ${someOf([...environments], 3)}` : "";
  const { kind, target } = locate(place, run, facts, judged);
  return {
    key,
    kind: kind === "watched" || kind === "release" ? "blocker" : "obstacle",
    target: { ...target, run: run && { id: run.id, sha: run.sha } },
    detail: `${someOf([...workflows], 3)} · awaits approval${purpose}`,
    url: `${facts.layout.url}/actions/runs/${run?.id}`,
    since,
    marks: [mark],
    lineage: lineageOf(key, place, run, facts),
  };
}

function describeExternal({ key, place, failure }: Judged["external"][number], facts: Facts, judged: Judged): Finding {
  const { names, marks, url, since } = failure;
  const page = "pull" in place ? `pull/${place.pull.number}/checks` : `commits/${encodeURIComponent(place.name)}`;
  return {
    key,
    ...locate(place, undefined, facts, judged),
    detail: someOf(names, 3) || "another CI service",
    // A status links wherever its author likes.
    url: url && /^https?:\/\//.test(url) && URL.canParse(url) ? url : `${facts.layout.url}/${page}`,
    since,
    marks: names.length > 0 ? names.map((name) => (Object.hasOwn(marks, name) && marks[name]) || name) : [UNNAMED],
    lineage: lineageOf(key, place, undefined, facts),
  };
}

function describeBlindSpots(spots: BlindSpot[]): Cause | null {
  if (spots.length === 0) return null;
  const whats = new Set(spots.map(({ what }) => what));
  const places = new Set(spots.map(({ place }) => ("pull" in place ? `#${place.pull.number}` : place.name)));
  return {
    key: "hidden-checks",
    reason: `This token cannot see ${[...whats].join(" or ")} on ${someOf([...places], 5)}`,
    mend: "The gh login or a classic token can.",
    needsUser: false,
    isSilent: true,
    hidesOnly: spots.map(({ key }) => key),
  };
}

function nameOf(workflowId: number, run: Run | undefined, facts: Facts): string {
  if (run && isLockout(run)) return "Actions";
  return (workflowOf(workflowId, run, facts)?.name ?? run?.name ?? basename(run?.path ?? "")) || "workflow";
}

/** It lets the ledger follow a finding from a branch to its pull request, and through a rename of the default branch. */
function lineageOf(key: string, place: Place, run: Run | undefined, facts: Facts): string | undefined {
  const { layout, renamedFrom, open } = facts;
  const { topic } = parseKey(key);
  const branch = "name" in place ? place.name : place.kind === "pull" && run?.own && run.branch;
  if (!branch) return undefined;
  const formerKeys = branch === layout.defaultBranch ? renamedFrom.map((name) => refKey(name, topic)) : [];
  return open.find((finding) => formerKeys.includes(finding.key))?.lineage ?? `${topic} ${branch}`;
}

function locate(place: Place, run: Run | undefined, facts: Facts, judged: Judged): Pick<Finding, "kind" | "target"> {
  if (place.kind === "pull") {
    return { kind: "pull", target: { ...pullTarget(place.pull), pushedAt: judged.pushedAt.get(place.pull.number) } };
  }
  if (place.kind === "merged") {
    return {
      kind: "release",
      target: { pull: place.pull, branch: run?.branch ?? undefined, fork: run?.fork, sha: run?.sha },
    };
  }
  // Of a branch that is not watched, only its runs tell the newest commit.
  const onRef = facts.runs.filter((each) => each.own && each.branch === place.name);
  const sha = facts.places.headOf(place)?.sha ?? onRef.at(-1)?.sha;
  const target = { branch: place.name, sha, pushedAt: onRef.find((each) => each.sha === sha)?.createdAt };
  if (place.kind === "watched") return { kind: "watched", target };
  return {
    kind: run?.event === "release" || facts.details.ref(place.name, run) === "tag" ? "release" : "branch",
    target,
  };
}
