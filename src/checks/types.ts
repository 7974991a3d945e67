import type { Home } from "../config/home.ts";
import type { Config } from "../config/schema.ts";
import type { Secrets } from "../config/secrets.ts";
import type { Graph } from "../github/graph.ts";
import type { Overview } from "../github/overview.ts";
import type { Reader } from "../github/reader.ts";
import type { Cause, CheckName, Finding, Inspection } from "../ledger/types.ts";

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
  /** What checks remember between beats, each under its own name. */
  notes: Record<string, unknown>;
}

export interface Machine {
  config: Config;
  home: Home;
  secrets: Secrets;
  stop: AbortSignal;
}

export interface Outcome {
  findings: Finding[];
  cause: Cause | null;
}

/** What `inspect` throws becomes the cause of its scope. */
export interface RepoCheck {
  name: CheckName;
  isOn(config: Config): boolean;
  inspect(repo: Repo): Promise<Outcome>;
}

export type MachineCheck = (machine: Machine) => Promise<Inspection[]>;
