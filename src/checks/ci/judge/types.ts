import type { Run } from "../../../github/actions.ts";
import type { Ending } from "../../../ledger/types.ts";
import type { ExternalFailure, Trouble } from "../evidence.ts";
import type { Place } from "../places.ts";

export interface Verdict {
  key: string;
  place: Place;
  trouble: Trouble;
}

/** A finding that the token may be unable to see. */
export interface BlindSpot {
  key: string;
  place: Place;
  /** Completes "This token cannot see…". */
  what: string;
  run?: Run;
}

/** What the rules fill in as they go through the places. */
export interface Judgement {
  /** Each has a trouble, even if it is no finding because its workflow or its ref does not count. */
  troubled: Verdict[];
  external: { key: string; place: Place; failure: ExternalFailure }[];
  blindSpots: BlindSpot[];
  /** The failures that are over. */
  over: Map<number, { run: Run; ending: Ending }>;
  /** How other services' failures ended, by finding key. */
  externalEndings: Map<string, Ending>;
}
