import { type Clock, SECOND } from "../../clock.ts";
import { Repo, type RepoOptions } from "./repo.ts";

/** The login of the token's owner. Every other owner is an organization, unless listed in `users`. */
export const VIEWER = "owner";

/** Everything that exists on the fake GitHub. */
export class World {
  readonly users = new Set([VIEWER]);
  /** Everyone who has opened an issue or a pull request. */
  readonly people = new Set<string>();
  private readonly byName = new Map<string, Repo>();
  private readonly runsInSecond = new Map<number, number>();
  private lastId = 1000;

  constructor(readonly clock: Clock) {}

  get repos(): Repo[] {
    return [...new Set(this.byName.values())].filter((repo) => !repo.deleted);
  }

  /** Gives the repository, making it if need be. */
  repo(fullName: string, options: RepoOptions = {}): Repo {
    const repo = this.find(fullName) ?? new Repo(this, fullName);
    this.register(repo);
    return Object.assign(repo, options);
  }

  /** Finds by any name it has had, in any letter case. */
  find(fullName: string): Repo | undefined {
    const repo = this.byName.get(fullName.toLowerCase());
    return repo?.deleted ? undefined : repo;
  }

  register(repo: Repo): void {
    this.byName.set(repo.fullName.toLowerCase(), repo);
  }

  ownedBy(login: string): Repo[] {
    return this.repos.filter((repo) => sameName(repo.owner, login));
  }

  findOwner(name: string): { login: string; type: "User" | "Organization" } | undefined {
    const user = [...this.users].find((login) => sameName(login, name));
    if (user) return { login: user, type: "User" };
    const [repo] = this.ownedBy(name);
    return repo && { login: repo.owner, type: "Organization" };
  }

  nextId(): number {
    return ++this.lastId;
  }

  /** Run ids grow with creation time, in whatever order a test makes its runs. */
  nextRunId(createdAt: number): number {
    const second = Math.floor(createdAt / SECOND);
    const earlier = this.runsInSecond.get(second) ?? 0;
    this.runsInSecond.set(second, earlier + 1);
    return second * 100_000 + earlier;
  }
}

export function sameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/** GitHub's times have no fraction of a second. */
export function timestamp(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+Z/, "Z");
}
