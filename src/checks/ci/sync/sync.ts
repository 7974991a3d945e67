import { actions, type Workflow } from "../../../github/actions.ts";
import { ahead } from "../../../github/reader.ts";
import { type Layout, layoutByRest } from "../../../github/repository.ts";
import type { Cause } from "../../../ledger/types.ts";
import { HOUR } from "../../../system/duration.ts";
import { openPulls } from "../../pulls.ts";
import type { Previous, Repo } from "../../types.ts";
import { type Evidence, emptyEvidence } from "../evidence.ts";
import type { Facts } from "../facts.ts";
import { endOf } from "../judge/endings.ts";
import { judge } from "../judge/judge.ts";
import { listingPage } from "../listing.ts";
import { Places } from "../places.ts";
import { catchUp } from "./catch-up.ts";
import { followRuns, readEarlierAttempts } from "./follow.ts";
import { Heads } from "./heads.ts";
import { Lookups } from "./lookups.ts";
import { type Notes, notesFor } from "./notes.ts";
import { followRename, recover } from "./recover.ts";
import { searchBuried, traceBuried } from "./search.ts";
import { Survey } from "./survey.ts";

/** Fetches all that the judge needs. `cause` says why something is missing. */
export async function sync(
  repo: Repo,
  previous: Previous<Evidence>,
): Promise<{ facts: Facts; notes: Notes; cause: Cause | null }> {
  const { config, rest } = repo;
  const pulls = ahead(openPulls(repo));
  const workflows = ahead(recallWorkflows(repo));
  const [firstPage, layout] = await Promise.all([rest.watch(listingPage(1)), readLayout(repo)]);
  const places = new Places(layout, await pulls.catch(() => null), config);

  // The name may have passed to another repository.
  const isAnotherRepo = previous.evidence !== null && previous.evidence.repoId !== layout.id;
  const evidence = (!isAnotherRepo && previous.evidence) || emptyEvidence(layout.id);
  const open = previous.findings;
  const { branches, recent, ignoreBranches } = config.ci;
  const basis = JSON.stringify([layout.id, layout.defaultBranch, branches, recent, ignoreBranches, config.pulls]);
  const notes = notesFor(repo.notes.ci, basis);
  const survey = new Survey(repo, layout, places, notes, evidence);
  const heads = new Heads(survey, open);
  const lookups = new Lookups(survey, heads);
  await survey.attempt(pulls);

  const [sawAll = false] = await Promise.all([
    survey.attempt(catchUp(survey, firstPage)),
    recover(survey, isAnotherRepo ? [] : open),
  ]);
  const renamedFrom = await followRename(survey, open, lookups);
  await Promise.all([heads.read(sawAll, lookups), survey.attempt(searchBuried(survey, workflows))]);
  await traceBuried(survey);
  await followRuns(survey, heads, lookups);
  await readEarlierAttempts(survey);

  const { runs, now, recentSince } = survey;
  const listed = (await survey.attempt(workflows)) ?? [];
  const facts = {
    config,
    layout,
    places,
    runs,
    before: evidence,
    open,
    isAnotherRepo,
    renamedFrom,
    workflows: listed,
    details: lookups,
    now,
    recentSince,
  };
  // Only the rules know which details matter, so they are tried until they ask for no more.
  await lookups.settle(() => {
    const judged = judge(facts);
    for (const { key } of open) if (!judged.found.has(key)) endOf(key, facts, judged);
  });

  heads.remember();
  const known = new Set(runs.map(({ id }) => id));
  notes.history.vanished = notes.history.vanished.filter((id) => known.has(id));
  return { facts, notes: { ...notes, answers: lookups.lasting }, cause: survey.cause };
}

function readLayout({ overview, rest, config }: Repo): Promise<Layout> {
  return overview.then(
    ({ layout }) => layout,
    () => layoutByRest(rest, { allBranches: config.ci.branches.length > 0 }),
  );
}

/** The workflow list, up to half a day old. Repositories differ in how old, so that no one beat asks for all. */
function recallWorkflows({ rest, name }: Repo): Promise<Workflow[]> {
  const spread = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 0) / 997;
  return rest.pages((6 + 6 * spread) * HOUR, actions.workflows);
}
