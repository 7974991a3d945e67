import type { RunPage, Workflow } from "../../github/actions.ts";
import { ahead } from "../../github/reader.ts";
import { type Layout, layoutByRest, type Pull } from "../../github/repository.ts";
import { type Finding, type Outcome, RESOLVED } from "../../ledger/types.ts";
import { openPulls } from "../pulls.ts";
import type { Repo, RepoCheck } from "../types.ts";
import { confirm } from "./confirm.ts";
import { describeExternal, describeSwitchedOff, describeTrouble } from "./describe.ts";
import { type ExternalVerdict, judgeExternal } from "./external.ts";
import { followRuns, readEarlierAttempts, readHeads } from "./follow.ts";
import { findMendedFiles, jobsKey } from "./jobs.ts";
import { worthKeeping } from "./keep.ts";
import { catchUp, listingPage } from "./listing.ts";
import { emptyHistory, emptyMemory, type Memory } from "./memory.ts";
import { Places } from "./places.ts";
import { searchBuried } from "./search.ts";
import { Survey } from "./survey.ts";
import { judgeRuns, type Verdict } from "./verdicts.ts";
import { isCounted, isSwitchedOff, mayBeSwitchedOff, recallWorkflows, watchWorkflows } from "./workflows.ts";

export const ci: RepoCheck = { name: "ci", on: "repository", run: inspect };

async function inspect(repo: Repo): Promise<Outcome> {
  const pulls = ahead(openPulls(repo));
  const workflows = ahead(recallWorkflows(repo.rest, repo.name));
  const [firstPage, layout] = await Promise.all([repo.rest.watch(listingPage(1)), readLayout(repo)]);
  const known = await pulls.catch(() => null);
  const survey = beginSurvey(repo, layout, known ?? []);
  await survey.attempt(pulls);

  await gather(survey, firstPage, workflows);
  // Without the pull requests, their branches would pass for branches that have none.
  const verdicts = judge(survey).filter(({ place }) => known !== null || place.kind === "watched");
  const findings = await describe(survey, verdicts, (await survey.attempt(workflows)) ?? []);
  const redPlaces = verdicts.filter(({ key }) => findings.has(key)).map(({ place }) => place);
  const external = repo.config.ci.external ? await judgeExternal(survey, redPlaces) : { verdicts: [], blindSpot: null };
  remember(survey, verdicts, external.verdicts);
  const externalFindings = external.verdicts.map((verdict) => describeExternal(verdict, layout));
  return {
    findings: [...findings.values(), ...externalFindings],
    endOf: () => RESOLVED,
    unchecked: survey.cause ?? external.blindSpot,
  };
}

function readLayout({ overview, rest, config }: Repo): Promise<Layout> {
  return overview.then(
    ({ layout }) => layout,
    () => layoutByRest(rest, { allBranches: config.ci.branches.length > 0 }),
  );
}

function beginSurvey(repo: Repo, layout: Layout, pulls: Pull[]): Survey {
  const stored = repo.notes.ci as Memory | undefined;
  // The name may have passed to another repository.
  const memory = stored?.repoId === layout.id ? stored : emptyMemory(layout.id);
  const { branches, recent, ignoreBranches } = repo.config.ci;
  const basis = JSON.stringify([layout.defaultBranch, branches, recent, ignoreBranches]);
  if (memory.history.basis !== basis) memory.history = emptyHistory(basis);
  repo.notes.ci = memory;
  return new Survey(repo, layout, new Places(layout, pulls, repo.config), memory);
}

async function gather(survey: Survey, firstPage: RunPage, workflows: Promise<Workflow[]>): Promise<void> {
  const sawAll = (await survey.attempt(catchUp(survey, firstPage))) ?? false;
  await Promise.all([
    readHeads(survey, sawAll),
    survey.attempt(searchBuried(survey, workflows)).then(() => followRuns(survey)),
  ]);
  await readEarlierAttempts(survey);
  await findMendedFiles(survey, judge(survey));
}

function judge(survey: Survey): Verdict[] {
  const { places, memory, recentSince, now } = survey;
  const standing = Object.entries(memory.troubles).filter(([, { run }]) => !memory.mended.includes(run.id));
  return judgeRuns({ runs: survey.runs(), places, before: Object.fromEntries(standing), recentSince, now });
}

async function describe(survey: Survey, verdicts: Verdict[], recalled: Workflow[]): Promise<Map<string, Finding>> {
  const { layout, places, now } = survey;
  const mustBeCurrent = verdicts.length > 0 || recalled.some(isSwitchedOff) || mayBeSwitchedOff(survey.runs(), now);
  const current = mustBeCurrent ? await survey.attempt(watchWorkflows(survey.rest)) : undefined;
  const workflows = current ?? recalled;
  const findings = new Map<string, Finding>();
  for (const workflow of workflows.filter((each) => isSwitchedOff(each) && isCounted(each, places))) {
    const finding = describeSwitchedOff(workflow, layout);
    findings.set(finding.key, finding);
  }
  const confirmed = await Promise.all(verdicts.map((verdict) => survey.attempt(confirm(survey, verdict, workflows))));
  for (const [index, verdict] of verdicts.entries()) {
    const particulars = confirmed[index];
    if (particulars) findings.set(verdict.key, describeTrouble(verdict, particulars, layout));
  }
  return findings;
}

/** An incomplete beat ends no streak. */
function remember(survey: Survey, verdicts: Verdict[], external: ExternalVerdict[]): void {
  const { memory, cause } = survey;
  const { history } = memory;
  history.runs = worthKeeping(survey);
  history.vanished = history.vanished.filter((id) => history.runs.some((run) => run.id === id));
  const troubles = Object.fromEntries(verdicts.map(({ key, trouble }) => [key, trouble]));
  const failures = Object.fromEntries(external.map(({ key, failure }) => [key, failure]));
  memory.troubles = cause ? { ...memory.troubles, ...troubles } : troubles;
  memory.external = cause ? { ...memory.external, ...failures } : failures;
  memory.troubledHeads = verdicts.flatMap(({ place }) => survey.places.headOf(place)?.sha ?? []);
  memory.mended = memory.mended.filter((id) => survey.has(id));
  const runs = Object.values(memory.troubles).map(({ run }) => run);
  memory.jobs = pick(memory.jobs, runs.map(jobsKey));
  memory.refs = pick(
    memory.refs,
    runs.map(({ id }) => String(id)),
  );
}

function pick<T>(table: Record<string, T>, keys: string[]): Record<string, T> {
  const wanted = new Set(keys);
  return Object.fromEntries(Object.entries(table).filter(([key]) => wanted.has(key)));
}
