import type { GitHub } from "../../github/client.ts";
import { LogRefused, readJobLog } from "../../github/logs.ts";
import { explainLog } from "../../logs/excerpt.ts";
import { errorMessage } from "../../system/errors.ts";
import type { Runtime } from "../runtime.ts";
import type { FailedJob, Reading } from "./excerpts.ts";

interface Attempt {
  github: GitHub;
  signal: AbortSignal;
  /** How often it has failed before. */
  tries: number;
}

/** Never throws: a log only explains a failure, so nothing that goes wrong here may stop the alert. */
export async function readLog(
  { http, secrets }: Pick<Runtime, "http" | "secrets">,
  { repo, job, step }: FailedJob,
  { github, signal, tries }: Attempt,
): Promise<Reading> {
  try {
    const log = readJobLog(http, github, { repo, job, signal, onlyEnd: tries > 0 });
    return await explainLog(log, { step, redact: secrets.redact });
  } catch (error) {
    return { fault: secrets.redact(errorMessage(error)), tries: tries + 1, isFinal: error instanceof LogRefused };
  }
}
