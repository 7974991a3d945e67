import type { Job, Run } from "../../github/actions.ts";
import type { Moment } from "./runs.ts";
import type { Troubles } from "./verdicts.ts";

/** What has been read of a repository's runs. */
interface History {
  /** The settings under which runs were kept or dropped. If they change, reading starts afresh. */
  basis: string;
  runs: Run[];
  /** Every run created from `floor` up to `newest` has been seen. A floor of 0 is the repository's first run. */
  newest: Moment | null;
  floor: number;
  /** Workflows whose verdicts from before `floor` have been looked up. */
  searched: number[];
  /** The pull request heads whose runs are all known. */
  heads: string[];
  /** Runs that GitHub no longer has. Their verdicts stand: a failure that vanished has not been fixed. */
  vanished: number[];
}

export interface Memory {
  repoId: number;
  history: History;
  troubles: Troubles;
  /** The failing jobs of troubled runs, by `jobsKey`. */
  jobs: Record<string, Job[] | "none">;
  /** The head commits of the places that had a trouble on the last beat. */
  troubledHeads: string[];
  /** Runs that failed for a broken workflow file which has since been mended. */
  mended: number[];
  /** What the ref of a failed run turned out to be, by run id. */
  refs: Record<string, "heads" | "tags" | "gone">;
  /** Other services' failures, by finding key. */
  external: Record<string, ExternalFailure>;
  /** When check runs were last refused, and the fingerprint of that token. */
  checksRefused?: { at: number; token: string };
}

export interface ExternalFailure {
  /** Empty where the token cannot learn them. */
  names: string[];
  url: string | null;
  since: number | null;
  /** When a beat last saw it at a head. */
  seenAt: number;
}

export function emptyHistory(basis: string): History {
  return { basis, runs: [], newest: null, floor: 0, searched: [], heads: [], vanished: [] };
}

export function emptyMemory(repoId: number): Memory {
  return {
    repoId,
    history: emptyHistory(""),
    troubles: {},
    jobs: {},
    troubledHeads: [],
    mended: [],
    refs: {},
    external: {},
  };
}
