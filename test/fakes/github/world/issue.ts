import type { Repo } from "./repo.ts";

/** A login, ending in `[bot]` for a bot, or null for a deleted account. */
export type Author = string | null;

/** GitHub's `authorAssociation`. */
export type Association = "OWNER" | "MEMBER" | "COLLABORATOR" | "CONTRIBUTOR" | "FIRST_TIME_CONTRIBUTOR" | "NONE";

/** People are members unless a test says otherwise. Bots and deleted accounts never are. */
export function usualAssociation(author: Author): Association {
  return author === null || author.endsWith("[bot]") ? "NONE" : "MEMBER";
}

export interface IssueOptions {
  number?: number;
  title?: string;
  author?: Author;
  association?: Association;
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
  association: Association;
  labels: string[];
  /** Labels that it has lost, but for which a filtered list still returns it. */
  formerLabels: string[] = [];
  state: "OPEN" | "CLOSED" | "MERGED" = "OPEN";
  updatedAt: number;

  constructor(
    readonly repo: Repo,
    { number, title = "Needs the staging key", author = "agent", association, labels = [], ago = 0 }: IssueOptions,
  ) {
    this.id = repo.world.nextId();
    this.number = repo.takeNumber(number);
    this.title = title;
    this.author = author;
    this.association = association ?? usualAssociation(author);
    if (author) repo.world.people.add(author);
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
