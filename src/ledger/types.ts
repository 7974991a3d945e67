import type { Kind } from "./kinds.ts";

/** What a check inspects in one go, and so the unit that is either checked completely or not. */
export interface Scope {
  check: string;
  /** `owner/name`, a glob that is being expanded, or null for this machine. */
  repo: string | null;
  /** Tells apart scopes that share a check and a repository, such as two commands. */
  part?: string;
}

/** The scope of a cause that stops a whole beat, such as a broken config. */
export const EVERYTHING: Scope = { check: "ci", repo: null, part: "everything" };

export interface Numbered {
  number: number;
  title: string;
}

export interface WorkspaceName {
  id: string;
  name: string;
}

/** What a finding is about. Its words, its grace and its agent all follow from this. */
export interface Target {
  pull?: Numbered;
  issue?: Numbered;
  /** A branch or a tag; with `pull`, the head branch. */
  branch?: string;
  /** `owner/name` of the repository that has `branch`, where that is a fork. */
  fork?: string;
  /** The newest commit of the pull request or branch. */
  sha?: string;
  /** When `sha` was pushed, as well as GitHub tells. */
  pushedAt?: number;
  /** The token's user opened the pull request, or pushed the branch. */
  isOwn?: boolean;
  /** It comes from a fork, and its author is no owner, member, collaborator or bot. */
  byStranger?: boolean;
  /** The run that failed, with the commit that it ran on and the first failed job, whose log says why. */
  run?: { id: number; sha: string; job?: number; step?: string };
  /** Node ids of the threads and reviews that are still owed an answer. */
  feedback?: string[];
  workspace?: WorkspaceName;
  /** For what is none of the above, such as a command. */
  name?: string;
}

/** Its text may be anyone's: it is cleaned and shortened later. */
export interface Finding {
  /** Stable from beat to beat and release to release, and unique within its scope. The id is made from it. */
  key: string;
  kind: Kind;
  target: Target;
  /** `CI › unit-tests › Run the suite`, `3 threads from Copilot`, `needs the staging key` */
  detail: string;
  /** Goes to a chat only with `details`: a log's most telling line, or what an agent's tool was asked to do. */
  why?: string;
  url: string | null;
  /** When it began, if the source knows; else the beat that first sees it counts. */
  since: number | null;
  /** A mark that was not told yet is news: a thread's id, the first run of a failing streak. */
  marks: string[];
  /** When each mark came, where there are several and the source knows. */
  markedAt?: Record<string, number>;
  /** A finding that goes while another of its lineage comes has only moved, as from a branch to its pull request. */
  lineage?: string;
  /** What it adds to the first line's count, where that is not 1: a pull request's threads and change requests. */
  count?: number;
  /** The workspace that has the work. */
  holder?: WorkspaceName;
  /** Its agent has the person's answer, so no reminder is due. */
  isAnswered?: boolean;
}

/** `resolved`: it was seen mended or gone. `dropped`: heartbeat stopped watching it, and knows nothing of a fix. */
export type Ending = { as: "resolved" } | { as: "dropped"; reason: string; isOwedSound?: boolean };

export const RESOLVED: Ending = { as: "resolved" };

/** `reason` is a clause, such as `the repository was archived`. `isOwedSound`: time ran out, and nobody chose that. */
export function dropped(reason: string, { isOwedSound }: { isOwedSound?: boolean } = {}): Ending {
  return { as: "dropped", reason, isOwedSound };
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
  /** A known limit, such as what a token cannot see. It is listed, and never sounds. */
  isSilent?: boolean;
  /** The keys of the only findings that it can hide. Without them, it can hide any in its scope. */
  hidesOnly?: string[];
}

/** A pull request that waits for the person. It is no finding, and changes no status. */
export interface Waiting {
  kind: "review" | "merge";
  target: Target & { pull: Numbered };
  url: string;
  since: number | null;
}

/** A silent line in the message that changes no verdict. */
export interface Notice {
  text: string;
  /** A lasting one is given again by each beat while it holds. Any other waits until it has been delivered once. */
  lasting: boolean;
  /** A lasting one that only the first delivered message shows. */
  once?: boolean;
}

/** What an agent wrote to the person. */
export interface Mail {
  /** Of its entry on the board. */
  id: string;
  from: string;
  text: string;
}

/** What one check learned of one scope. */
export interface Outcome<Evidence = unknown> {
  /** Even with `unchecked`, all that was found. */
  findings: Finding[];
  /** Nothing that this can hide ends. */
  unchecked: Cause | null;
  /** What became of an open finding that is not among `findings`. With null it stays open, and the scope is unchecked. */
  endOf(finding: Finding): Ending | null;
  /** What the verdicts rest on, saved with the ledger. Without it, the last evidence is kept. */
  evidence?: Evidence;
  waiting?: Waiting[];
  notices?: Notice[];
  /** Each is given once, and kept until a message has delivered it. */
  mail?: Mail[];
}

export type Inspection = Scope & Outcome;

/** The outcome of a scope of which nothing could be learned. */
export function notChecked(cause: Cause): Outcome<never> {
  return { findings: [], unchecked: cause, endOf: () => null };
}

/** The outcome of a scope in which nothing is open any more. */
export function allEnded(ending: Ending): Outcome<never> {
  return { findings: [], unchecked: null, endOf: () => ending };
}

/** Everything that one beat saw. */
export interface Observation {
  inspections: Inspection[];
  /** The repositories that the beat set out to check. */
  repos: string[];
  /**
   * `all`: the inspections name every watched scope, so one that is missing is no longer watched.
   * `unsure`: the beat meant to cover everything, but could not learn what that is (a glob failed, the config is broken).
   * `some`: only some of the configured repositories were asked about.
   * `pulse`: only what has changed was checked, and the rest stands as it was.
   */
  coverage: "all" | "unsure" | "some" | "pulse";
  notices: Notice[];
}

/** Whether it is a whole beat's, which meant to cover everything. */
export function isWhole({ coverage }: Observation): boolean {
  return coverage === "all" || coverage === "unsure";
}
