import { Commit } from "./commit.ts";
import { type Association, type Author, Issue, type IssueOptions, usualAssociation } from "./issue.ts";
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
  association: Association;
  body: string;
  /** Part of a review that has not been submitted. */
  pending: boolean;
  at: number;
}

export type CommentOptions = Partial<Pick<Comment, "author" | "association" | "body" | "pending">>;

export interface Thread {
  id: number;
  resolved: boolean;
  outdated: boolean;
  path: string;
  /** Null where the line is no longer in the diff. */
  line: number | null;
  comments: Comment[];
}

export interface Review {
  id: number;
  author: Author;
  state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED" | "DISMISSED" | "PENDING";
  association: Association;
  body: string;
  /** The head that it was written on. */
  sha: string;
  /** The threads that were opened with it. */
  threads: Thread[];
  at: number;
}

type ThreadOptions = CommentOptions & Partial<Omit<Thread, "id" | "comments">>;
type ReviewOptions = Partial<Pick<Review, "association" | "body" | "threads">>;

export class Pull extends Issue {
  readonly branch: string;
  readonly fork: string | null | undefined;
  draft: boolean;
  head: Commit;
  mergedAt: number | null = null;
  /** UNKNOWN is what GitHub says while it works the answer out. */
  mergeable: "MERGEABLE" | "CONFLICTING" | "UNKNOWN" = "MERGEABLE";
  /** Its base branch requires an approval. */
  needsApproval = false;
  /** The comments outside any thread. */
  readonly conversation: Comment[] = [];
  readonly threads: Thread[] = [];
  readonly reviews: Review[] = [];
  /** Logins, or `org/team`. */
  readonly reviewRequests = new Set<string>();

  constructor(repo: Repo, options: PullOptions) {
    const association = options.fork === undefined ? undefined : "NONE";
    super(repo, { title: "Fix login", association, ...options });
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
  thread(options: ThreadOptions = {}): Thread {
    const { resolved = false, outdated = false, path = "src/login.ts", line = outdated ? null : 12 } = options;
    const thread = { id: this.repo.world.nextId(), resolved, outdated, path, line, comments: [] };
    this.threads.push(thread);
    this.comment(thread, options);
    return thread;
  }

  /** Without a thread, it goes to the conversation. */
  comment(thread: Thread | null, options: CommentOptions = {}) {
    const { author = "reviewer", association = usualAssociation(author) } = options;
    const { body = "Please handle this.", pending = false } = options;
    const { world } = this.repo;
    const comments = thread?.comments ?? this.conversation;
    comments.push({ id: world.nextId(), author, association, body, pending, at: world.clock.now() });
    if (!pending) this.touch();
  }

  /** Set the result's `state` to `DISMISSED` to dismiss it. */
  review(state: Review["state"], author: Author = "reviewer", options: ReviewOptions = {}): Review {
    const { association = usualAssociation(author), body = "", threads = [] } = options;
    const [id, sha, at] = [this.repo.world.nextId(), this.head.sha, this.touch().updatedAt];
    const review = { id, author, association, state, body, sha, threads, at };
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
    this.mergedAt = this.repo.world.clock.now();
    return this.touch();
  }
}
