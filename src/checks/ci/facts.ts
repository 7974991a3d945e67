import type { Config } from "../../config/schema.ts";
import type { Environment, Job, Run, Workflow } from "../../github/actions.ts";
import type { Report } from "../../github/commits.ts";
import type { Head, Layout } from "../../github/repository.ts";
import type { Finding, Numbered } from "../../ledger/types.ts";
import type { Evidence } from "./evidence.ts";
import type { Places } from "./places.ts";

/** All that the judge goes by. */
export interface Facts {
  config: Config;
  layout: Layout;
  places: Places;
  /** Oldest first, as is every list of runs. */
  runs: Run[];
  before: Evidence;
  /** The findings that the ledger has open. */
  open: Finding[];
  /** The open findings are about an earlier repository of this name. */
  isAnotherRepo: boolean;
  /** Former names of the default branch, which open findings may still have. */
  renamedFrom: string[];
  /** The workflow list, which can be hours old. */
  workflows: Workflow[];
  details: Details;
  now: number;
  /** Where `ci.recent` begins. */
  recentSince: number;
}

/**
 * What is looked up only when a verdict turns on it. Undefined is "not known": the judge then leaves things as they
 * were, and sync either fetches it and has the judge try again, or reports the check as incomplete.
 */
export interface Details {
  /** Null for a run that is gone. With `forShow` they only describe a finding, so the check is complete without. */
  jobs(run: Run, options?: { attempt?: number; forShow?: boolean }): Job[] | null | undefined;
  /** Whether a cancelled job had passed its time limit. */
  hasTimedOut(job: Job): boolean | "hidden" | undefined;
  /** The workflow list as it is now. */
  workflows(): Workflow[] | undefined;
  /** For one that the list lacks. Null for a ruleset's. */
  workflow(id: number): Workflow | null | undefined;
  /** Null where the workflow's file cannot be found or read. */
  crons(path: string): string[] | null | undefined;
  environments(run: Run): Environment[] | null | undefined;
  /** A run does not say whether it was for a branch or a tag. `run` is the newest that is known there. */
  ref(name: string, run: Run | undefined): "branch" | "tag" | "gone" | undefined;
  /** The pull request that had been merged when this run of it began. */
  mergedPull(run: Run): Numbered | null | undefined;
  /** What services other than Actions say of a commit. Without `isWhole`, apps' checks are missing. */
  reports(head: Head): { reports: Report[]; isWhole: boolean } | undefined;
  /** All that they have said from one commit up to another. */
  reportsSince(from: string, to: string): Report[] | undefined;
  /** Whether Actions alone would make the commit red. */
  isRedFromActions(head: Head): boolean | undefined;
}
