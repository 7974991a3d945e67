import { DAY } from "../../clock.ts";
import { Commit } from "./commit.ts";
import { Issue, type IssueOptions } from "./issue.ts";
import { Pull, type PullOptions } from "./pull.ts";
import { type Outcome, Run, type RunOptions, type Workflow } from "./run.ts";
import type { World } from "./world.ts";

export type RepoOptions = Partial<
  Pick<Repo, "defaultBranch" | "archived" | "fork" | "private" | "sso" | "empty" | "hasIssues">
>;

const RUN_RETENTION = 90 * DAY;

export class Repo {
  readonly id: number;
  defaultBranch = "main";
  archived = false;
  fork = false;
  private = true;
  /** Its organization wants single sign-on, which no token has. */
  sso = false;
  /** It has no commits, and so no default branch. */
  empty = false;
  hasIssues = true;
  deleted = false;
  readonly tags = new Map<string, Commit>();
  /** A renamed branch's name of today, by its former names. */
  readonly renamedBranches = new Map<string, string>();
  readonly commits = new Map<string, Commit>();
  readonly workflows: Workflow[] = [];
  readonly pulls: Pull[] = [];
  readonly issues: Issue[] = [];
  private readonly heads = new Map<string, Commit>();
  private readonly allRuns: Run[] = [];
  private indexedRunCount: number | undefined;
  private lastNumber = 0;

  constructor(
    readonly world: World,
    public fullName: string,
  ) {
    this.id = world.nextId();
  }

  get owner(): string {
    return this.fullName.slice(0, this.fullName.indexOf("/"));
  }

  get name(): string {
    return this.fullName.slice(this.owner.length + 1);
  }

  get url(): string {
    return `https://github.com/${this.fullName}`;
  }

  get branches(): Map<string, Commit> {
    if (!this.empty) this.head();
    return this.heads;
  }

  /** Newest first, without those that were deleted or have expired. */
  get runs(): Run[] {
    return this.listed(this.allRuns);
  }

  /** What listings filtered by branch, status or event can see. */
  get indexedRuns(): Run[] {
    return this.listed(this.allRuns.slice(0, this.indexedRunCount));
  }

  /** Runs made from now on are missing from filtered listings. */
  freezeSearchIndex(): void {
    this.indexedRunCount = this.allRuns.length;
  }

  /** The old name redirects. */
  rename(fullName: string): void {
    this.fullName = fullName;
    this.world.register(this);
  }

  /** A branch's newest commit. Makes the branch if need be. */
  head(branch = this.defaultBranch): Commit {
    return this.heads.get(branch) ?? this.push(branch);
  }

  push(branch = this.defaultBranch): Commit {
    const commit = new Commit(this, this.heads.get(branch));
    this.heads.set(branch, commit);
    return commit;
  }

  /** Its runs keep the old name. */
  renameBranch(from: string, to: string): void {
    this.heads.set(to, this.head(from));
    this.heads.delete(from);
    for (const [old, name] of this.renamedBranches) if (name === from) this.renamedBranches.set(old, to);
    this.renamedBranches.set(from, to);
    if (this.defaultBranch === from) this.defaultBranch = to;
  }

  deleteBranch(branch: string): void {
    this.heads.delete(branch);
  }

  /** A tag's commit. Makes the tag, on a commit of its own, if need be. */
  tag(name: string): Commit {
    const commit = this.tags.get(name) ?? new Commit(this);
    this.tags.set(name, commit);
    return commit;
  }

  /** Finds a commit by hash, branch, tag or full ref. */
  findCommit(ref: string): Commit | undefined {
    const [, kind, name = ref] = /^(?:refs\/)?(heads|tags)\/(.+)/.exec(ref) ?? [];
    if (kind) return (kind === "heads" ? this.branches : this.tags).get(name);
    return this.commits.get(ref) ?? this.branches.get(ref === "HEAD" ? this.defaultBranch : ref) ?? this.tags.get(ref);
  }

  /** Gives the workflow of that name, making it if need be. A new `path` makes a second one of the same name. */
  workflow(name: string, options: Partial<Workflow> = {}): Workflow {
    const known = this.workflows.find((other) => other.name === name && (options.path ?? other.path) === other.path);
    if (known) return Object.assign(known, options);
    const path = `.github/workflows/${name.toLowerCase().replace(/\W+/g, "-")}.yml`;
    const workflow: Workflow = { id: this.world.nextId(), name, path, state: "active", ruleset: false, ...options };
    this.workflows.push(workflow);
    return workflow;
  }

  /** By default a `push` run of the workflow "CI" at the head of the default branch, made just now. */
  run(outcome: Outcome, options: RunOptions = {}): Run {
    const run = new Run(this, outcome, options);
    this.allRuns.push(run);
    return run;
  }

  /** A merge queue's run. Its branch is deleted at once. */
  queueRun(pull: Pull, outcome: Outcome, options: RunOptions = {}): Run {
    const branch = `gh-readonly-queue/${this.defaultBranch}/pr-${pull.number}-${this.head().sha}`;
    return this.run(outcome, { event: "merge_group", branch, commit: new Commit(this), ...options });
  }

  /** A workflow that GitHub runs without a file, such as `pages/pages-build-deployment`. */
  dynamicRun(path: string, outcome: Outcome, options: RunOptions = {}): Run {
    const workflow = this.workflow(path.replace(/.*\//, ""), { path: `dynamic/${path}` });
    return this.run(outcome, { event: "dynamic", workflow, ...options });
  }

  pull(options: PullOptions = {}): Pull {
    const pull = new Pull(this, options);
    this.pulls.push(pull);
    return pull;
  }

  issue(options: IssueOptions = {}): Issue {
    const issue = new Issue(this, options);
    this.issues.push(issue);
    return issue;
  }

  findIssueOrPull(number: number): Issue | Pull | undefined {
    return [...this.issues, ...this.pulls].find((item) => item.number === number);
  }

  takeNumber(wanted = this.lastNumber + 1): number {
    this.lastNumber = Math.max(this.lastNumber, wanted);
    return wanted;
  }

  private listed(runs: Run[]): Run[] {
    const oldest = this.world.clock.ago(RUN_RETENTION);
    return runs.filter((run) => !run.deleted && run.createdAt > oldest).sort((one, other) => other.id - one.id);
  }
}
