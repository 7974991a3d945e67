/** Each check, with the words for what it looks at and for what it finds. */
export const CHECKS = {
  ci: { subject: "CI", finding: "CI failure" },
  reviews: { subject: "reviews", finding: "PR comment" },
  blockers: { subject: "blockers", finding: "blocker" },
  stale: { subject: "stale PRs", finding: "stale PR" },
  commands: { subject: "commands", finding: "failing command" },
};
export type CheckName = keyof typeof CHECKS;
export const CHECK_NAMES = Object.keys(CHECKS) as CheckName[];

/** What a finding is about, most urgent first. Messages list findings in this order. */
export const KINDS = ["watched", "release", "blocker", "command", "pull", "branch", "review", "stale"] as const;
export type Kind = (typeof KINDS)[number];

/** What a check inspects in one go, and so the unit that is either checked completely or not. */
export interface Scope {
  check: CheckName;
  /** `owner/name`, a glob that is being expanded, or null for this machine. */
  repo: string | null;
  /** Tells apart scopes that share a check and a repository, such as two commands. */
  part?: string;
}

/** The scope of a cause that stops a whole beat, such as a broken config. */
export const EVERYTHING: Scope = { check: "ci", repo: null, part: "everything" };

/** Shown as `🔴 <repo> <subject> · <detail>`. The text may be anyone's: it is cleaned and shortened later. */
export interface Finding {
  /** Stable from beat to beat, and unique within its scope. */
  key: string;
  kind: Kind;
  /** `main`, `#23 Fix login`, `workspace app-2` */
  subject: string;
  /** `CI › unit-tests › Run the suite`, `3 threads from Copilot`, `needs the staging key` */
  detail: string;
  url: string | null;
  /** When it began, if the source knows; else the beat that first sees it counts. */
  since: number | null;
  /** A mark that was not told yet is news: a thread's id, the first run of a failing streak. */
  marks: string[];
  /** A finding that goes while another of its lineage comes has only moved, as from a branch to its pull request. */
  lineage?: string;
  /** What it adds to the first line's count, where that is not 1: a pull request's threads and change requests. */
  count?: number;
}

/** Why a scope could not be checked completely. Scopes with the same reason share one line, so it names no repository. */
export interface Cause {
  /** The kind of fault, the same on every beat while it lasts: `token-refused`, `rest-quota`. */
  key: string;
  /** `GitHub refused GH_TOKEN in secrets.env` */
  reason: string;
  /** What to do about it, as a sentence. */
  mend: string | null;
  /** It will not pass by itself, so it sounds at once and not on the second beat. */
  needsUser: boolean;
  /** The keys of the only findings that it can hide. Without them, it can hide any in its scope. */
  hidesOnly?: string[];
}

/** With a cause, `findings` holds what was found all the same, and nothing that it can hide counts as resolved. */
export interface Inspection extends Scope {
  findings: Finding[];
  cause: Cause | null;
}

/** A silent line in the message that changes no verdict. */
export interface Notice {
  text: string;
  /** A lasting one is given again by each beat while it holds. Any other waits until it has been delivered once. */
  lasting: boolean;
}

/** Everything that one beat saw. */
export interface Observation {
  inspections: Inspection[];
  /** The repositories that the beat set out to check. */
  repos: string[];
  /**
   * `all`: the inspections name every watched scope, so one that is missing is no longer watched.
   * `unsure`: the beat meant to cover everything, but could not learn what that is (a glob failed, the config is broken).
   * `some`: the user asked for only some of the configured repositories.
   */
  coverage: "all" | "unsure" | "some";
  notices: Notice[];
}
