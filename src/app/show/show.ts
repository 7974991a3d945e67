import type { FindingItem } from "../../ledger/report.ts";
import { subjectOf } from "../../ledger/target.ts";
import type { Readership } from "../../report/json.ts";
import { SECOND } from "../../system/duration.ts";
import { UserError } from "../../system/errors.ts";
import { shorten, someOf } from "../../system/text.ts";
import { parseId } from "../mute.ts";
import { snapshot } from "../snapshot.ts";
import { describeView } from "./describe.ts";
import { failedJobOf, loadReading, type Reading } from "./excerpts.ts";
import type { Caller } from "./fetch.ts";
import { composeView, type FindingView } from "./view.ts";

export type { FindingView };
export { describeView };

const LONGEST_FOR_AGENT = 8000;
const MOST_IDS_NAMED = 20;

/** How long to wait for GitHub, and whether to ask for a log that a beat could not read. */
interface Patience {
  time: number;
  triesAgain: boolean;
}

const ON_ITS_OWN: Patience = { time: 30 * SECOND, triesAgain: true };
/** An alert may be waiting. */
const IN_A_BEAT: Patience = { time: 2.5 * SECOND, triesAgain: true };

/** All that is needed to fix an open finding. What GitHub does not give is named in `missing`. */
export async function show(context: Caller, typedId: string, readership: Readership): Promise<FindingView> {
  return gather(context, findOpen(context, typedId), readership, ON_ITS_OWN);
}

/** The same inside a beat, whose findings may not be saved yet. */
export function viewOf(run: Caller, item: FindingItem, readership: Readership): Promise<FindingView> {
  return gather(run, item, readership, IN_A_BEAT);
}

/** Plain text without a stranger's words. The caller marks it as data. */
export async function describeForAgent(run: Caller, finding: string | FindingItem): Promise<string> {
  const item = typeof finding === "string" ? findOpen(run, finding) : finding;
  const view = await gather(run, item, { untrusted: false }, { ...IN_A_BEAT, triesAgain: false });
  return describeView(view, LONGEST_FOR_AGENT);
}

/** Refuses an unknown id, and names the open ones. */
export function findOpen(context: Caller, typedId: string): FindingItem {
  const id = parseId(typedId);
  const { findings } = snapshot(context);
  const item = findings.find((each) => each.id === id);
  if (item) return item;
  const mend = findings[0]
    ? `Open now: ${someOf(findings.map(nameOf), MOST_IDS_NAMED)}.`
    : "Nothing is open right now.";
  throw new UserError(`No open finding has the id "${id}".`, { mend });
}

/** An agent may read this, so a pull request or an issue goes by its number. */
function nameOf({ id, scope, finding: { target } }: FindingItem): string {
  const numbered = target.pull ?? target.issue;
  const subject = numbered ? `#${numbered.number}` : !target.byStranger && shorten(subjectOf(target), 40);
  return `${id} (${[scope.repo, subject].filter(Boolean).join(" ")})`;
}

async function gather(caller: Caller, item: FindingItem, readership: Readership, patience: Patience) {
  const [reading, feedback] = await Promise.all([
    readingOf(caller, item, readership, patience),
    item.finding.target.feedback?.length
      ? import("./fetch.ts").then(({ fetchFeedback }) => fetchFeedback(caller, item, patience.time))
      : null,
  ]);
  return composeView(item, { reading, feedback, redact: caller.secrets.redact }, readership);
}

async function readingOf(
  caller: Caller,
  { scope, finding }: FindingItem,
  { untrusted }: Readership,
  { time, triesAgain }: Patience,
): Promise<Reading | null> {
  const job = failedJobOf(scope.repo, finding);
  if (!job) return null;
  const kept = loadReading(caller.home, job);
  if ((kept && ("excerpt" in kept || !triesAgain)) || (finding.target.byStranger && !untrusted)) return kept;
  const { fetchReading } = await import("./fetch.ts");
  return fetchReading(caller, job, kept?.tries ?? 0, time);
}
