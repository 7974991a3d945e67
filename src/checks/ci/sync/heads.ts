import { actions, type Run } from "../../../github/actions.ts";
import type { Freshness } from "../../../github/reader.ts";
import type { Head } from "../../../github/repository.ts";
import type { Finding } from "../../../ledger/types.ts";
import { mayChange } from "../lanes.ts";
import type { PullRuns } from "../places.ts";
import { awaitsApproval } from "../runs.ts";
import { withoutIdle } from "./follow.ts";
import type { Lookups } from "./lookups.ts";
import type { Survey } from "./survey.ts";

/** How many pull requests with a finding are read again on each beat, although nothing shows a change. */
const IN_TURN = 10;
const AS_LAST_READ = Number.POSITIVE_INFINITY;

/**
 * Pull requests' newest commits. A re-run changes a commit's rollup, which comes at no cost, unless the commit is red
 * before and after. So pull requests that are reported anyway take turns, and hundreds cost no more than ten.
 */
export class Heads {
  private readonly freshness = new Map<string, Freshness>();

  constructor(
    private readonly survey: Survey,
    open: Finding[],
  ) {
    const { places, notes } = survey;
    const reported = new Set(open.map(({ target }) => target.pull?.number));
    const still = places.pulls.filter(
      ({ number, head }) =>
        reported.has(number) && head.rollup !== "unknown" && notes.history.heads[head.sha] === head.rollup,
    );
    const start = notes.turn++ * IN_TURN;
    for (const [index, { head }] of still.length > IN_TURN ? still.entries() : []) {
      const isInTurn = (((index - start) % still.length) + still.length) % still.length < IN_TURN;
      this.freshness.set(head.sha, isInTurn ? 0 : AS_LAST_READ);
    }
    // Of many that have just turned red, few will be due on the next beat, so they are not asked for ahead.
    const red = places.pulls.filter(({ head }) => head.rollup === "red");
    for (const { head } of red.length > IN_TURN ? red : []) {
      if (!this.freshness.has(head.sha) && notes.history.heads[head.sha] !== "red") this.freshness.set(head.sha, 0);
    }
    for (const { head } of places.watched) this.freshness.delete(head.sha);
  }

  /** How fresh what is read of this commit must be. */
  freshnessOf({ sha }: Head): Freshness {
    return this.freshness.get(sha) ?? "watch";
  }

  isDue(head: Head): boolean {
    return this.freshnessOf(head) !== AS_LAST_READ;
  }

  /** Learns the runs at each head. `sawAll`: the listing was read to its end on this beat. */
  async read(sawAll: boolean, lookups: Lookups): Promise<void> {
    const { survey } = this;
    const ofPulls = survey.places.runsOfPulls(survey.runs);
    const hidden = survey.unseen(ofPulls.flatMap(({ atHead }) => atHead)).filter((run) => mayChange(run, survey.now));
    const changeable = new Set(await withoutIdle(hidden, survey, lookups));
    await survey.attemptAll(ofPulls, async (own) => {
      const { pull, atHead } = own;
      const mayHaveChanged = isUnsettled(
        own,
        atHead.filter((run) => changeable.has(run)),
      );
      if (!mayHaveChanged && (sawAll || pull.head.sha in survey.notes.history.heads)) return;
      const isRunning = atHead.some((run) => changeable.has(run) && !run.finished && !awaitsApproval(run));
      const freshness = isRunning ? "watch" : this.freshnessOf(pull.head);
      const isSettled = !mayHaveChanged && !mayHideReruns(pull.head);
      const runs = await survey.rest.pages(isSettled ? "once" : freshness, (page) =>
        actions.runsAt(pull.head.sha, page),
      );
      survey.add(runs);
      if (freshness === AS_LAST_READ) return;
      const missing = survey.unseen(atHead).filter((run) => !run.verdict && !runs.some(({ id }) => id === run.id));
      for (const run of missing) survey.lose(run);
    });
  }

  /** After a failed request, the next beat must find the same heads new or changed. */
  remember(): void {
    const { places, notes, hasFailed } = this.survey;
    const last = notes.history.heads;
    const heads = places.pulls.filter(({ head }) => !hasFailed || last[head.sha] === head.rollup);
    notes.history.heads = Object.fromEntries(heads.map(({ head }) => [head.sha, head.rollup]));
  }
}

/** Any other rollup turns red when a re-run fails. */
function mayHideReruns({ rollup }: Head): boolean {
  return rollup === "red" || rollup === "unknown";
}

/** `hidden` are the head's runs that could have changed unseen. */
function isUnsettled({ pull, atHead }: PullRuns, hidden: Run[]): boolean {
  const isAmiss = (run: Run) =>
    run.finished ? run.verdict !== "passed" && run.state !== "skipped" : hidden.includes(run);
  return hidden.length > 0 && (mayHideReruns(pull.head) || atHead.some(isAmiss));
}
