import type { Repo } from "./repo.ts";

/** A login, ending in `[bot]` for a bot, or null for a deleted account. */
export type Author = string | null;

export interface IssueOptions {
  number?: number;
  title?: string;
  author?: Author;
  labels?: string[];
  /** How many milliseconds ago it was opened and last touched. */
  ago?: number;
}

export class Issue {
  readonly id: number;
  readonly number: number;
  readonly createdAt: number;
  title: string;
  author: Author;
  labels: string[];
  state: "OPEN" | "CLOSED" | "MERGED" = "OPEN";
  updatedAt: number;

  constructor(
    readonly repo: Repo,
    { number, title = "Needs the staging key", author = "agent", labels = [], ago = 0 }: IssueOptions,
  ) {
    this.id = repo.world.nextId();
    this.number = repo.takeNumber(number);
    this.title = title;
    this.author = author;
    this.labels = labels;
    this.createdAt = this.updatedAt = repo.world.clock.ago(ago);
  }

  get url(): string {
    return `${this.repo.url}/issues/${this.number}`;
  }

  close(): this {
    this.state = "CLOSED";
    return this.touch();
  }

  touch(): this {
    this.updatedAt = this.repo.world.clock.now();
    return this;
  }
}
