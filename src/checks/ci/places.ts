import { basename } from "node:path";
import type { Config } from "../../config/schema.ts";
import type { Run } from "../../github/actions.ts";
import type { Branch, Head, Layout, Pull } from "../../github/repository.ts";
import type { Numbered } from "../../ledger/types.ts";
import { matcher } from "../globs.ts";
import { counts } from "../pulls.ts";
import { groupRuns, queuedPull } from "./runs.ts";

/** The events whose runs decide on a watched branch. `dynamic` is a Pages build. */
export const WATCHED_EVENTS = [
  "push",
  "schedule",
  "workflow_dispatch",
  "repository_dispatch",
  "workflow_run",
  "dynamic",
];
const PUSH_EVENTS = ["push", "release"];

export type Place =
  { kind: "watched" | "other"; name: string } | { kind: "pull"; pull: Pull } | { kind: "merged"; pull: Numbered };

/** A pull request's runs. */
export interface PullRuns {
  pull: Pull;
  atHead: Run[];
  /** Those of its branch at other commits, which may be from before the pull request. */
  earlier: Run[];
  inQueue: Run[];
}

/** The branch that a run or a pull request comes from, with its fork. */
const sourceOf = ({ own, fork, branch }: Run) => `${own || fork} ${branch}`;
const sourceOfPull = ({ fork, branch }: Pull) => `${fork ?? true} ${branch}`;

/** Where in a repository CI is judged, and which runs speak for each place. */
export class Places {
  readonly watched: Branch[];
  /** The open pull requests that count. */
  readonly pulls: Pull[];
  private readonly watchedNames: Set<string | null>;
  private readonly pullBranches: Set<string>;
  readonly isIgnoredBranch: (name: string) => boolean;
  private readonly isIgnoredName: (name: string) => boolean;

  /** `openPulls` is null where they could not be listed. */
  constructor(
    { branches, defaultBranch }: Layout,
    readonly openPulls: Pull[] | null,
    config: Config,
  ) {
    const isListed = matcher(config.ci.branches);
    this.isIgnoredBranch = matcher(config.ci.ignoreBranches);
    this.isIgnoredName = matcher(config.ci.ignoreWorkflows, { anyCase: true });
    this.watched = branches.filter(
      ({ name }) => name === defaultBranch || (isListed(name) && !this.isIgnoredBranch(name)),
    );
    this.watchedNames = new Set(this.watched.map(({ name }) => name));
    this.pulls = (openPulls ?? []).filter((pull) => counts(pull, config.pulls) && !this.isIgnoredBranch(pull.branch));
    this.pullBranches = new Set(openPulls?.filter((pull) => !pull.fromFork).map((pull) => pull.branch));
  }

  isIgnoredWorkflow({ name, path }: { name: string | null; path: string }): boolean {
    const file = basename(path);
    return [name, path, file, file.replace(/\.ya?ml$/, "")].some((text) => text && this.isIgnoredName(text));
  }

  isWatched(branch: string | null): boolean {
    return this.watchedNames.has(branch);
  }

  /** Unknown for other branches and tags. */
  headOf(place: Place): Head | undefined {
    if (place.kind === "watched") return this.watched.find(({ name }) => name === place.name)?.head;
    return place.kind === "pull" ? place.pull.head : undefined;
  }

  decidesOnWatched(run: Run): boolean {
    return this.isOnWatched(run) && WATCHED_EVENTS.includes(run.event);
  }

  isOnWatched(run: Run): boolean {
    return run.own && this.watchedNames.has(run.branch) && !run.event.startsWith("pull_request");
  }

  /** For a run at the pull request's head commit, which a watched branch or a tag can point at too. */
  private decidesOnPull(run: Run, pull: Pull): boolean {
    if (run.event.startsWith("pull_request")) return true;
    if (this.watchedNames.has(run.branch) || run.event === "dynamic") return false;
    return !PUSH_EVENTS.includes(run.event) || run.branch === null || run.branch === pull.branch;
  }

  /** A manual run can clear a failure on such a ref, but not raise one. */
  decidesOnOtherRef(run: Run): boolean {
    const { event, verdict } = run;
    return (
      this.isOnOtherRef(run) && (PUSH_EVENTS.includes(event) || (event === "workflow_dispatch" && verdict === "passed"))
    );
  }

  /** On a branch or tag that is not watched. */
  isOnOtherRef(run: Run): boolean {
    const { own, branch, event } = run;
    if (!own || branch === null || event.startsWith("pull_request") || queuedPull(run) !== null) return false;
    return !this.watchedNames.has(branch) && !this.isIgnoredBranch(branch);
  }

  /** Such a branch is judged as its pull request or, if that does not count, not at all. */
  hasPull(branch: string | null): boolean {
    return branch !== null && this.pullBranches.has(branch);
  }

  /** For each pull request that counts. */
  runsOfPulls(runs: Run[]): PullRuns[] {
    const bySha = groupRuns(runs, (run) => run.sha);
    const byBranch = groupRuns(runs, sourceOf);
    const byQueue = groupRuns(runs, (run) => run.event === "merge_group" && queuedPull(run));
    return this.pulls.map((pull) => {
      const deciding = (own: Run[] = []) => own.filter((run) => this.decidesOnPull(run, pull));
      return {
        pull,
        atHead: deciding(bySha.get(pull.head.sha)),
        earlier: deciding(byBranch.get(sourceOfPull(pull))).filter(({ sha }) => sha !== pull.head.sha),
        inQueue: byQueue.get(pull.number) ?? [],
      };
    });
  }

  /** The `pull_request` runs at the last commit of pull requests that are closed. A release can be among them. */
  runsOfClosedPulls(runs: Run[]): Run[] {
    const heads = new Set(this.openPulls?.map(({ head }) => head.sha));
    // A branch such as `develop` soon has its next pull request.
    const reopenedAt = new Map(this.openPulls?.map((pull) => [sourceOfPull(pull), pull.openedAt]));
    const ofClosed = runs.filter(
      (run) =>
        run.event.startsWith("pull_request") &&
        !heads.has(run.sha) &&
        !this.isIgnoredBranch(run.branch ?? "") &&
        run.createdAt <= (reopenedAt.get(sourceOf(run)) ?? Number.POSITIVE_INFINITY),
    );
    return [...groupRuns(ofClosed, sourceOf).values()].flatMap((own) =>
      own.filter(({ sha }) => sha === own.at(-1)?.sha),
    );
  }
}
