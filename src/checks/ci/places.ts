import { basename } from "node:path";
import type { Config } from "../../config/schema.ts";
import type { Run } from "../../github/actions.ts";
import type { Branch, Head, Layout, Pull } from "../../github/repository.ts";
import { matcher } from "../globs.ts";
import { counts } from "../pulls.ts";
import { groupRuns } from "./runs.ts";

/** The events whose runs decide on a watched branch. */
export const WATCHED_EVENTS = ["push", "schedule", "workflow_dispatch", "repository_dispatch", "workflow_run"];
const PUSH_EVENTS = ["push", "release"];

export type Place = { kind: "watched" | "other"; name: string } | { kind: "pull"; pull: Pull };

/** Where in a repository CI is judged, and which runs speak for each place. */
export class Places {
  readonly watched: Branch[];
  /** The open pull requests that count. */
  readonly pulls: Pull[];
  private readonly watchedNames: Set<string | null>;
  private readonly pullBranches: Set<string>;
  private readonly isIgnoredBranch: (name: string) => boolean;
  private readonly isIgnoredName: (name: string) => boolean;

  constructor({ branches, defaultBranch }: Layout, openPulls: Pull[], config: Config) {
    const isListed = matcher(config.ci.branches);
    this.isIgnoredBranch = matcher(config.ci.ignoreBranches);
    this.isIgnoredName = matcher(config.ci.ignoreWorkflows, { anyCase: true });
    this.watched = branches.filter(
      ({ name }) => name === defaultBranch || (isListed(name) && !this.isIgnoredBranch(name)),
    );
    this.watchedNames = new Set(this.watched.map(({ name }) => name));
    this.pulls = openPulls.filter((pull) => counts(pull, config.pulls) && !this.isIgnoredBranch(pull.branch));
    this.pullBranches = new Set(openPulls.filter((pull) => !pull.fromFork).map((pull) => pull.branch));
  }

  isIgnoredWorkflow({ name, path }: { name: string | null; path: string }): boolean {
    const file = basename(path);
    return [name, path, file, file.replace(/\.ya?ml$/, "")].some((text) => text && this.isIgnoredName(text));
  }

  isWatched(branch: string): boolean {
    return this.watchedNames.has(branch);
  }

  /** Unknown for other branches and tags. */
  headOf(place: Place): Head | undefined {
    return place.kind === "pull" ? place.pull.head : this.watched.find(({ name }) => name === place.name)?.head;
  }

  decidesOnWatched(run: Run): boolean {
    return run.own && this.watchedNames.has(run.branch) && WATCHED_EVENTS.includes(run.event);
  }

  /** For a run at the pull request's head commit, which a watched branch or a tag can point at too. */
  decidesOnPull(run: Run, pull: Pull): boolean {
    if (run.event.startsWith("pull_request")) return true;
    if (this.watchedNames.has(run.branch)) return false;
    return !PUSH_EVENTS.includes(run.event) || run.branch === null || run.branch === pull.branch;
  }

  /** Runs of branches and tags that are not watched. A manual run can clear a failure there, but not raise one. */
  decidesOnOtherRef({ own, branch, event, verdict }: Run): boolean {
    if (!own || branch === null || this.watchedNames.has(branch) || this.isIgnoredBranch(branch)) return false;
    return PUSH_EVENTS.includes(event) || (event === "workflow_dispatch" && verdict !== "failed");
  }

  /** Such a branch is judged as its pull request or, if that does not count, not at all. */
  hasPull(branch: string | null): boolean {
    return branch !== null && this.pullBranches.has(branch);
  }

  /** Each pull request with the runs that decide at its head. */
  atHeads(runs: Run[]): [Pull, Run[]][] {
    const bySha = groupRuns(runs, (run) => run.sha);
    return this.pulls.map((pull) => [
      pull,
      bySha.get(pull.head.sha)?.filter((run) => this.decidesOnPull(run, pull)) ?? [],
    ]);
  }
}
