import { Commit } from "./commit.ts";
import { type Author, Issue, type IssueOptions } from "./issue.ts";
import type { Repo } from "./repo.ts";
import type { Outcome, Run, RunOptions } from "./run.ts";

export interface PullOptions extends IssueOptions {
  branch?: string;
  draft?: boolean;
  /** The fork it comes from; null where that was deleted. */
  fork?: string | null;
}

export interface Comment {
  id: number;
  author: Author;
  body: string;
  /** Part of a review that has not been submitted. */
  pending: boolean;
  at: number;
}

export type CommentOptions = Partial<Pick<Comment, "author" | "body" | "pending">>;

export interface Thread {
  id: number;
  resolved: boolean;
  outdated: boolean;
  comments: Comment[];
}

export interface Review {
  id: number;
  author: Author;
  state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED" | "DISMISSED" | "PENDING";
  at: number;
}

export class Pull extends Issue {
  readonly branch: string;
  readonly fork: string | null | undefined;
  draft: boolean;
  head: Commit;
  readonly threads: Thread[] = [];
  readonly reviews: Review[] = [];
  /** Logins, or `org/team`. */
  readonly reviewRequests = new Set<string>();

  constructor(repo: Repo, options: PullOptions) {
    super(repo, { title: "Fix login", ...options });
    this.branch = options.branch ?? `change-${this.number}`;
    this.fork = options.fork;
    this.draft = options.draft ?? false;
    this.head = this.isFromFork ? new Commit(repo) : repo.head(this.branch);
  }

  override get url(): string {
    return `${this.repo.url}/pull/${this.number}`;
  }

  get isFromFork(): boolean {
    return this.fork !== undefined;
  }

  /** Each reviewer's newest approval, request for changes or dismissed review. */
  get opinions(): Review[] {
    const opinionated = this.reviews.filter(({ state }) => state !== "COMMENTED" && state !== "PENDING");
    return [...new Map(opinionated.map((review) => [review.author, review])).values()];
  }

  push(): this {
    this.head = this.isFromFork ? new Commit(this.repo) : this.repo.push(this.branch);
    return this.touch();
  }

  /** A `pull_request` run at the head commit. */
  run(outcome: Outcome, options: RunOptions = {}): Run {
    const { branch, head: commit, fork: headRepo } = this;
    return this.repo.run(outcome, { event: "pull_request", branch, commit, headRepo, ...options });
  }

  /** Set `resolved` on the result to resolve it later; as on GitHub, that does not move `updatedAt`. */
  thread(options: CommentOptions & { resolved?: boolean; outdated?: boolean } = {}): Thread {
    const { resolved = false, outdated = false } = options;
    const thread = { id: this.repo.world.nextId(), resolved, outdated, comments: [] };
    this.threads.push(thread);
    this.comment(thread, options);
    return thread;
  }

  comment(thread: Thread, { author = "reviewer", body = "Please handle this.", pending = false }: CommentOptions = {}) {
    const { world } = this.repo;
    thread.comments.push({ id: world.nextId(), author, body, pending, at: world.clock.now() });
    if (!pending) this.touch();
  }

  /** Set the result's `state` to `DISMISSED` to dismiss it. */
  review(state: Review["state"], author: Author = "reviewer"): Review {
    const review = { id: this.repo.world.nextId(), author, state, at: this.touch().updatedAt };
    this.reviews.push(review);
    if (author && state !== "PENDING") this.reviewRequests.delete(author);
    return review;
  }

  requestReview(reviewer = "reviewer"): this {
    this.reviewRequests.add(reviewer);
    return this.touch();
  }

  merge(): this {
    this.state = "MERGED";
    return this.touch();
  }
}
