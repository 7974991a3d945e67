import { type Clock, HOUR, SECOND } from "../clock.ts";
import type { Repo } from "./world/repo.ts";
import { sameName } from "./world/world.ts";

export type Permission = "metadata" | "actions" | "pulls" | "issues" | "contents" | "statuses" | "checks" | "rollups";

export type AccessOptions = Partial<Pick<Access, "fineGrainedFor" | "lacks" | "expiresAt" | "revoked">>;

/** An hourly allowance. Set `remaining` to play the user's agents spending it. */
export class Quota {
  readonly limit = 5000;
  private used = 0;
  private windowEnd = 0;

  constructor(
    private readonly resource: string,
    private readonly clock: Clock,
  ) {}

  get remaining(): number {
    this.renew();
    return this.limit - this.used;
  }

  set remaining(value: number) {
    this.renew();
    this.used = this.limit - Math.max(value, 0);
  }

  describe(): { limit: number; remaining: number; used: number; reset: number; resource: string } {
    const { limit, remaining, resource } = this;
    return { limit, remaining, used: this.used, reset: Math.ceil(this.windowEnd / SECOND), resource };
  }

  headers(): Record<string, string> {
    const entries = Object.entries(this.describe());
    return Object.fromEntries(entries.map(([name, value]) => [`x-ratelimit-${name}`, String(value)]));
  }

  private renew(): void {
    if (this.clock.now() < this.windowEnd) return;
    this.used = 0;
    this.windowEnd = this.clock.now() + HOUR;
  }
}

/** What one token may do, and what it has left. */
export class Access {
  /** Makes it a fine-grained token, which covers this one owner and cannot read checks. */
  fineGrainedFor: string | undefined;
  lacks: Permission[] = [];
  expiresAt: number | undefined;
  revoked = false;
  readonly rest: Quota;
  readonly graphql: Quota;

  constructor(
    readonly token: string,
    private readonly clock: Clock,
  ) {
    this.rest = new Quota("core", clock);
    this.graphql = new Quota("graphql", clock);
  }

  /** A GitHub App's token, which has no user. */
  get isInstallation(): boolean {
    return this.token.startsWith("ghs_");
  }

  get isValid(): boolean {
    return !this.revoked && this.clock.now() < (this.expiresAt ?? Number.POSITIVE_INFINITY);
  }

  sees(repo: Repo): boolean {
    return !repo.private || sameName(this.fineGrainedFor ?? repo.owner, repo.owner);
  }

  /** Listings leave out what single sign-on hides. */
  listable(repos: Repo[]): Repo[] {
    return repos.filter((repo) => this.sees(repo) && !repo.sso);
  }

  can(permission: Permission): boolean {
    return !this.lacks.includes(permission) && !(permission === "checks" && this.fineGrainedFor);
  }

  headers(): Record<string, string> {
    const headers: Record<string, string> =
      this.fineGrainedFor || this.isInstallation ? {} : { "x-oauth-scopes": "repo" };
    if (this.expiresAt) {
      const time = new Date(this.expiresAt).toISOString().slice(0, 19).replace("T", " ");
      headers["github-authentication-token-expiration"] = `${time} UTC`;
    }
    return headers;
  }
}
