import { actions, type Job, type Run } from "../../../github/actions.ts";
import { commits, type Report } from "../../../github/commits.ts";
import { faults, GitHubError, isFault } from "../../../github/faults.ts";
import { ownerOf } from "../../../github/names.ts";
import type { Reader } from "../../../github/reader.ts";
import type { Head } from "../../../github/repository.ts";
import { DAY } from "../../../system/duration.ts";
import type { Details } from "../facts.ts";
import { hasFailed } from "../judge/jobs.ts";
import { groupRuns } from "../runs.ts";
import type { Heads } from "./heads.ts";
import type { Survey } from "./survey.ts";

const HARMLESS = ["success", "skipped", "neutral"];
/** How many commits are searched for another service's pass between two of its failures. */
const MOST_BETWEEN = 10;

interface Question<T> {
  key: string;
  ask(): Promise<T>;
  /** Whether this answer can never change, and so is kept in the cache for as long as it is used. */
  lasts?(answer: T): boolean;
  /** The check is complete without it. */
  isOptional?: boolean;
}

const always = () => true;

/** Gives the judge what is known at once, and notes what is not, so that the judge itself never waits or fails. */
export class Lookups implements Details {
  /** What to keep for the next beat. */
  readonly lasting: Record<string, unknown> = {};
  private readonly answers = new Map<string, unknown>();
  private readonly wanted = new Map<string, () => Promise<void>>();
  private readonly rest: Reader;

  constructor(
    private readonly survey: Survey,
    private readonly heads: Heads,
  ) {
    this.rest = survey.rest;
  }

  /** Repeats `work`, fetching what it asked for in between, until it asks for nothing new. */
  async settle<T>(work: () => T): Promise<T> {
    for (;;) {
      const result = work();
      const wanted = [...this.wanted.values()];
      if (wanted.length === 0) return result;
      this.wanted.clear();
      await Promise.all(wanted.map((fetch) => fetch()));
    }
  }

  jobs(run: Run, { attempt, forShow }: { attempt?: number; forShow?: boolean } = {}) {
    const isOver = run.finished || attempt !== undefined;
    return this.get({
      key: `jobs ${run.id} ${attempt ?? run.attempt} ${isOver}`,
      ask: () => this.readJobs(run, isOver, attempt),
      lasts: (jobs) => (jobs?.length ? jobs.every(({ finished }) => finished) || isOver : isOver),
      isOptional: forShow,
    });
  }

  hasTimedOut({ id = 0 }: Job) {
    const read = () => this.rest.pages("once", (page) => actions.timeoutNotes(id, page));
    const ask = async () => (await this.ifChecksAllowed(read))?.includes(true) ?? ("hidden" as const);
    return this.get({ key: `timeout ${id}`, ask, lasts: (answer) => answer !== "hidden" });
  }

  workflows() {
    return this.get({ key: "workflows", ask: () => this.rest.pages("watch", actions.workflows) });
  }

  workflow(id: number) {
    return this.get({ key: `workflow ${id}`, ask: () => this.rest.recall(actions.workflow(id), DAY) });
  }

  crons(path: string) {
    // A file that is gone has no ETag, so watching it would cost quota on every beat.
    const ask = async () => (await this.rest.recall(actions.crons(path), DAY)) && this.rest.watch(actions.crons(path));
    return this.get({ key: `crons ${path}`, ask });
  }

  environments({ id }: Run) {
    return this.get({
      key: `environments ${id}`,
      ask: () => this.rest.watch(actions.deployments(id)),
      isOptional: true,
    });
  }

  ref(name: string, run: Run | undefined) {
    const exists = async (kind: "heads" | "tags") =>
      (await this.rest.watch(commits.refsStartingWith(kind, name))).includes(`refs/${kind}/${name}`);
    const ask = async () => ((await exists("heads")) ? "branch" : (await exists("tags")) ? "tag" : "gone");
    return this.get({ key: `ref ${name} ${run?.id}`, ask, lasts: (answer) => answer === "gone" && run !== undefined });
  }

  /** What a branch is called today. */
  branchName(name: string) {
    const key = `name ${name} ${this.survey.layout.defaultBranch}`;
    return this.get({ key, ask: () => this.rest.once(commits.branchName(name)), lasts: always });
  }

  mergedPull(run: Run) {
    const ask = async () => {
      // The address has the owner's name of today, which the config may not have.
      const owner = ownerOf(run.fork ?? new URL(this.survey.layout.url).pathname.slice(1));
      const isForkGone = !run.own && !run.fork;
      const closed = await this.rest.once(commits.closedPulls(isForkGone ? undefined : `${owner}:${run.branch}`));
      // Times are whole seconds, and a run starts within one.
      const pull = closed.find(
        ({ sha, mergedAt }) => sha === run.sha && mergedAt !== null && mergedAt <= run.createdAt,
      );
      return pull ? { number: pull.number, title: pull.title } : null;
    };
    return this.get({ key: `merged ${run.id}`, ask, lasts: always });
  }

  reports(head: Head) {
    const freshness = this.heads.freshnessOf(head);
    const ask = async () => {
      const [statuses, checks] = await Promise.all([
        this.rest.pages(freshness, (page) => commits.statuses(head.sha, page)),
        this.ifChecksAllowed(() => this.rest.pages(freshness, (page) => commits.checkRuns(head.sha, page))),
      ]);
      return { reports: ofOtherServices(statuses, checks), isWhole: checks !== null };
    };
    return this.get({ key: `reports ${head.sha}`, ask });
  }

  reportsSince(from: string, to: string) {
    const readAll = async (sha: string) => {
      const [statuses, checks] = await Promise.all([
        this.rest.pages("once", (page) => commits.everyStatus(sha, page)),
        this.ifChecksAllowed(() => this.rest.pages("once", (page) => commits.checkRuns(sha, page, "all"))),
      ]);
      return ofOtherServices(statuses, checks);
    };
    const ask = async () => {
      const between = from === to ? [] : await this.rest.once(commits.between(from, to));
      const shas = new Set(between ? [from, ...between.slice(-MOST_BETWEEN), to] : [to]);
      return (await Promise.all([...shas].map(readAll))).flat();
    };
    return this.get({ key: `history ${from} ${to}`, ask, isOptional: true });
  }

  /** Any run can turn a rollup red: ignored and cancelled ones, and a green one whose job was allowed to fail. */
  isRedFromActions(head: Head) {
    const ask = () => this.rest.pages(this.heads.freshnessOf(head), (page) => actions.runsAt(head.sha, page));
    const runs = this.get({ key: `runs ${head.sha}`, ask });
    if (!runs) return undefined;
    const lanes = groupRuns(runs, (run) => `${run.workflowId} ${run.event}`).values();
    const latest = [...lanes].map((lane) => lane.reduce((one, other) => (one.id > other.id ? one : other)));
    if (latest.some((run) => run.finished && !HARMLESS.includes(run.state))) return true;
    const jobs = latest.filter((run) => run.state !== "skipped").map((run) => this.jobs(run));
    return jobs.includes(undefined) ? undefined : jobs.some((each) => each?.some(hasFailed));
  }

  private get<T>({ key, ask, lasts, isOptional }: Question<T>): T | undefined {
    const { answers: kept } = this.survey.notes;
    if (Object.hasOwn(kept, key)) {
      this.lasting[key] = kept[key];
      return kept[key] as T;
    }
    if (!this.answers.has(key)) {
      this.wanted.set(key, async () => {
        this.answers.set(key, undefined);
        try {
          const answer = await ask();
          this.answers.set(key, answer);
          if (lasts?.(answer)) this.lasting[key] = answer;
        } catch (error) {
          if (!(error instanceof GitHubError)) throw error;
          this.answers.set(key, error);
        }
      });
    }
    const answer = this.answers.get(key);
    if (!(answer instanceof GitHubError)) return answer as T | undefined;
    if (!isOptional) this.survey.fail(answer);
    return undefined;
  }

  private async readJobs({ id }: Run, isOver: boolean, attempt?: number): Promise<Job[] | null> {
    const jobs: Job[] = [];
    for (let number = 1; ; number++) {
      const resource = actions.jobs(id, number, attempt);
      const page = await (isOver ? this.rest.once(resource) : this.rest.recall(resource, 0));
      // GitHub also answers 404 in error.
      if (!page && (await this.rest.once(actions.run(id)))) throw faults.partial();
      if (!page) return null;
      jobs.push(...page.jobs);
      if (page.jobs.length === 0 && jobs.length < page.total) throw faults.partial();
      if (jobs.length < page.total) continue;
      // Only a run that still has jobs to do is asked about again.
      if (!isOver && !(jobs.length > 0 && jobs.every(({ finished }) => finished))) await this.rest.watch(resource);
      return jobs;
    }
  }

  /** Null where the token may not read checks. Each refusal costs quota, so a token asks only once a day. */
  private async ifChecksAllowed<T>(read: () => Promise<T>): Promise<T | null> {
    const { notes, now } = this.survey;
    const token = await this.rest.tokenFingerprint();
    if (notes.checksRefused?.token === token && Math.abs(now - notes.checksRefused.at) < DAY) return null;
    try {
      return await read();
    } catch (error) {
      if (isFault(error, "forbidden")) notes.checksRefused = { at: now, token };
      else if (!isFault(error, "not-found")) throw error;
      return null;
    }
  }
}

function ofOtherServices(statuses: Report[], checks: Report[] | null): Report[] {
  return [...statuses, ...(checks ?? [])].filter(({ fromActions }) => !fromActions);
}
