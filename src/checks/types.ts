import type { ZodType } from "zod";
import type { Home } from "../config/home.ts";
import type { Config } from "../config/schema.ts";
import type { Secrets } from "../config/secrets.ts";
import type { Graph } from "../github/graph.ts";
import type { Overview } from "../github/overview.ts";
import type { Reader } from "../github/reader.ts";
import type { Finding, Outcome } from "../ledger/types.ts";

/** One repository during one beat. */
export interface Repo {
  name: string;
  config: Config;
  /** By GitHub's clock, so ask after its first reply. */
  now(): number;
  /** Already on its way, and shared by all checks. It fails where GraphQL does. */
  overview: Promise<Overview>;
  rest: Reader;
  graph: Graph;
  /** Each check's cache, under its name. It can be lost at any time, so it holds only what can be asked again. */
  notes: Record<string, unknown>;
}

/** This machine during one beat. */
export interface Machine {
  config: Config;
  home: Home;
  secrets: Secrets;
  now: number;
  stop: AbortSignal;
  /** Nothing may be written. */
  dryRun: boolean;
  /** It is a pulse, which comes every minute or oftener, and asks GitHub as little as it can. */
  isPulse?: boolean;
  /** Which of the check's `parts` this is. */
  part: string | undefined;
  github: {
    /** Such as `github.com`. */
    host: string;
    /** Reads below `root`, such as `/repos/acme/app/issues/1`, with the token for `owner` and with ETags. */
    readAt<T>(owner: string, root: string, read: (reader: Reader) => Promise<T>): Promise<T>;
  };
}

/** What the ledger holds of a scope. */
export interface Previous<Evidence> {
  /** Null on a first beat, and where it is lost or fails its schema. `findings` can be there all the same. */
  evidence: Evidence | null;
  /** Those that are open. `isTold`: all of its news has sounded. */
  findings: (Finding & { isTold: boolean })[];
}

/** What `run` throws leaves its scope unchecked, with its evidence and findings as they were. */
export interface Check<Subject, Evidence> {
  /** The `check` of its findings in JSON. Their ids depend on it. */
  name: string;
  /** Checks stored evidence, and migrates that of earlier releases. */
  evidence?: ZodType<Evidence>;
  run(subject: Subject, previous: Previous<Evidence>): Promise<Outcome<Evidence>>;
}

export interface RepoCheck<Evidence = unknown> extends Check<Repo, Evidence> {
  on: "repository";
  isOn?(config: Config): boolean;
}

export interface MachineCheck<Evidence = unknown> extends Check<Machine, Evidence> {
  on: "machine";
  /** It runs once for each, and each is a scope. Without this it runs once. */
  parts?(setup: Pick<Machine, "config" | "home">): string[];
}
