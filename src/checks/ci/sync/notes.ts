import type { Run } from "../../../github/actions.ts";
import type { Head } from "../../../github/repository.ts";
import type { Moment } from "../runs.ts";

/** What has been read of a repository's runs. */
interface History {
  /** The repository and settings under which runs were kept or dropped. If they change, reading starts afresh. */
  basis: string;
  runs: Run[];
  /** Every run created from `floor` up to `newest` has been seen. A floor of 0 is the repository's first run. */
  newest: Moment | null;
  floor: number;
  /** Workflows whose verdicts from before `floor` have been looked up. */
  searched: number[];
  /** What else can lie before `floor` has been looked up too. */
  isTraced: boolean;
  /** The commits whose runs are all known, each with its rollup when it was last read. */
  heads: Record<string, Head["rollup"]>;
  /** Runs that GitHub no longer has. Their verdicts stand: a failure that vanished has not been fixed. */
  vanished: number[];
}

/** The check's cache. It holds only what can be asked again. */
export interface Notes {
  history: History;
  /** The lookups that cannot change. */
  answers: Record<string, unknown>;
  /** Counts beats, so that red pull requests take turns. */
  turn: number;
  /** When checks were last refused, and the fingerprint of that token. */
  checksRefused?: { at: number; token: string };
}

export function notesFor(stored: unknown, basis: string): Notes {
  const notes = stored as Notes | undefined;
  if (notes?.history.basis === basis) return notes;
  const history = { basis, runs: [], newest: null, floor: 0, searched: [], isTraced: false, heads: {}, vanished: [] };
  return { answers: {}, turn: 0, ...notes, history };
}
