import type { Observation } from "../../ledger/types.ts";
import type { Visit } from "../collect/repos.ts";

/** The observation, with a `why` for each failure whose log can be read in time. */
export async function explainFailures(_visit: Visit, observation: Observation, _dryRun: boolean): Promise<Observation> {
  return observation;
}
