import type { Run } from "../../../github/actions.ts";
import { dropped, type Ending, RESOLVED } from "../../../ledger/types.ts";
import { whyLeftOut } from "../../pulls.ts";
import type { Trouble } from "../evidence.ts";
import type { Facts } from "../facts.ts";
import { parseKey, refKey } from "../keys.ts";
import { awaitsApproval, isCi } from "../runs.ts";
import { isOnTimer } from "./approvals.ts";
import { standingOf } from "./counting.ts";
import { jobsLeft } from "./jobs.ts";
import type { Judged } from "./judge.ts";
import { answersOnPull, REPLACED } from "./pulls.ts";
import { answersOnBranch, isRunnerBack } from "./refs.ts";

const IGNORED_BRANCH = dropped("ci.ignoreBranches leaves its branch out");
const NO_LONGER_RECENT = dropped("ci.recent has passed", { isOwedSound: true });
const NO_TIMEOUT = dropped("its latest runs did not time out");
const OTHER_SCHEDULE = dropped("its file no longer has that schedule");
const BY_STANDING = {
  counts: null,
  deleted: RESOLVED,
  disabled: dropped("its workflow was disabled"),
  ignored: dropped("ci.ignoreWorkflows leaves its workflow out"),
};

/** What became of an open finding that the judge no longer gives. Null where nothing shows. */
export function endOf(key: string, facts: Facts, judged: Judged): Ending | null {
  const { kind, name, topic } = parseKey(key);
  if (facts.isAnotherRepo) return dropped("another repository has taken this name");
  if (kind === "ref" && facts.renamedFrom.includes(name)) {
    const heir = refKey(facts.layout.defaultBranch ?? "", topic);
    return judged.found.has(heir) ? dropped("its branch was renamed") : endOf(heir, facts, judged);
  }
  const own = topic === "external" ? endOfExternal(key, facts, judged) : endOfTrouble(key, facts, judged);
  if (own?.as === "resolved") return own;
  const ofPlace = endOfPlace(key, facts);
  return ofPlace?.as === "resolved" ? ofPlace : (own ?? ofPlace);
}

function endOfPlace(key: string, { places, config, details, before, runs, recentSince }: Facts): Ending | null {
  const { kind, name, topic } = parseKey(key);
  const trouble = before.troubles[key];
  if (kind === "pull") {
    const pull = places.openPulls?.find(({ number }) => number === Number(name));
    if (!pull) return places.openPulls && RESOLVED;
    const reason = whyLeftOut(pull, config.pulls);
    if (reason) return dropped(reason);
    return places.isIgnoredBranch(pull.branch) ? IGNORED_BRANCH : null;
  }
  const last = trouble?.runs.at(-1);
  if (kind === "ref") {
    if (places.isWatched(name)) return null;
    const ref = details.ref(name, last);
    if (!ref || ref === "gone") return ref ? RESOLVED : null;
    if (places.isIgnoredBranch(name)) return IGNORED_BRANCH;
    if (places.hasPull(name)) return dropped("its branch has a pull request now");
    const isFailure = topic !== "external" && trouble?.type === "failed" && (!last || places.decidesOnOtherRef(last));
    if (!isFailure) return dropped("its branch is no longer watched");
  } else if (places.isIgnoredBranch(last?.branch ?? "")) {
    return IGNORED_BRANCH;
  }
  const failedAt = runs.find(({ id }) => id === last?.id)?.updatedAt ?? trouble?.since ?? 0;
  return failedAt <= recentSince ? NO_LONGER_RECENT : null;
}

function endOfExternal(key: string, { config }: Facts, judged: Judged): Ending | null {
  return config.ci.external ? (judged.externalEndings.get(key) ?? null) : dropped("ci.external is off");
}

function endOfTrouble(key: string, facts: Facts, judged: Judged): Ending | null {
  const { topic } = parseKey(key);
  const trouble = facts.before.troubles[key];
  if (!trouble) return null;
  if (!trouble.runs.every(isCi)) return dropped("Dependabot's and Copilot's own runs no longer count");
  const byRuns = trouble.type === "approval" ? endOfWait(key, trouble, facts) : endByRuns(key, trouble, facts, judged);
  if (byRuns?.as === "resolved") return byRuns;
  const last = trouble.runs.at(-1);
  const id = typeof topic === "number" ? topic : last?.workflowId;
  return (id === undefined ? null : BY_STANDING[standingOf(id, last, facts)]) ?? byRuns;
}

function endByRuns(key: string, trouble: Trouble, facts: Facts, judged: Judged): Ending | null {
  const { topic } = parseKey(key);
  const { details } = facts;
  if (trouble.type === "switched-off") {
    return details.workflows()?.some(({ id, state }) => id === topic && state === "active") ? RESOLVED : null;
  }
  const last = trouble.runs.at(-1);
  const runs = runsAt(key, last, facts);
  if (!last) {
    // Its event is lost too, so each kind of run that the workflow has there must have passed.
    const since = trouble.lost ?? Number.POSITIVE_INFINITY;
    return runs.length > 0 && runs.every((run) => answersTo(key, { ...run, id: since }, runs).length > 0)
      ? RESOLVED
      : null;
  }
  switch (trouble.type) {
    case "queued":
      return isRunnerBack(runs, last) ? RESOLVED : null;
    case "cancelled":
      return answersTo(key, trouble.runs[0] ?? last, runs).length > 0 ? RESOLVED : NO_TIMEOUT;
    case "stopped": {
      const isBack = runs.some((run) => run.event === "schedule" && run.id > last.id);
      return isBack || details.crons(last.path)?.length === 0 ? RESOLVED : OTHER_SCHEDULE;
    }
    default: {
      const endings = trouble.runs.map((failure) => endOfFailure(key, failure, runs, facts, judged));
      return endings.includes(null) ? null : (endings.findLast((ending) => ending?.as === "dropped") ?? RESOLVED);
    }
  }
}

function endOfFailure(key: string, failure: Run, runs: Run[], facts: Facts, judged: Judged): Ending | null {
  const { places, details, open } = facts;
  if (facts.runs.some((run) => run.id === failure.id && run.verdict === "passed")) return RESOLVED;
  const isWatched = key.startsWith("ref:") && places.isWatched(parseKey(key).name);
  const wasWatched = open.some((finding) => finding.key === key && finding.kind === "watched");
  // What the next pull request from its branch made of a failed release is no ending of that.
  const ending = (!key.startsWith("merged:") && judged.over.get(failure.id)?.ending) || null;
  if (isWatched || (ending && !wasWatched)) return ending;
  // The judge passes over places that no longer count, and a fix may have come first.
  const passes = answersTo(key, failure, runs);
  return passes.length > 0 && (!wasWatched || jobsLeft(failure, passes, details)?.length === 0) ? RESOLVED : null;
}

/** The runs of a finding's workflow in its place, whether or not that still counts. */
function runsAt(key: string, last: Run | undefined, { runs, places }: Facts): Run[] {
  const { kind, name, topic } = parseKey(key);
  const own = runs.filter((run) => run.workflowId === topic);
  if (kind === "ref") {
    const decides = (run: Run) =>
      places.decidesOnWatched(run) || places.decidesOnOtherRef(run) || run.event === last?.event;
    return own.filter((run) => run.own && run.branch === name && decides(run));
  }
  const pull = places.openPulls?.find(({ number }) => number === Number(name));
  return own.filter(({ sha }) => sha === (pull?.head.sha ?? last?.sha));
}

/** The green runs since a run that are of a kind to fix it. */
function answersTo(key: string, run: Run, runs: Run[]): Run[] {
  const answers = key.startsWith("ref:") ? answersOnBranch : answersOnPull;
  return runs.filter((pass) => pass.verdict === "passed" && pass.id >= run.id && answers(pass, run));
}

function endOfWait(key: string, { runs: held, head }: Trouble, facts: Facts): Ending | null {
  const { kind, name } = parseKey(key);
  const runs = held.flatMap(({ id }) => facts.runs.find((run) => run.id === id) ?? []);
  if (runs.length === 0 || runs.length < held.length) return dropped("GitHub no longer has its run");
  const isOvertaken = (run: Run) =>
    facts.runs.some(
      (other) =>
        other.id > run.id && other.workflowId === run.workflowId && other.branch === run.branch && other.verdict,
    );
  if (runs.every((run) => !awaitsApproval(run) || isOvertaken(run) || isOnTimer(run, facts))) return RESOLVED;
  const pull = kind === "pull" ? facts.places.pulls.find(({ number }) => number === Number(name)) : undefined;
  if (!pull) return null;
  return pull.head.sha === head ? RESOLVED : REPLACED;
}
