import { GitHub } from "../../github/client.ts";
import { readFeedback } from "../../github/feedback.ts";
import { Graph } from "../../github/graph.ts";
import { ownerOf } from "../../github/names.ts";
import type { FindingItem } from "../../ledger/report.ts";
import { errorMessage } from "../../system/errors.ts";
import { createHttp } from "../../system/http.ts";
import { anySignal } from "../../system/signals.ts";
import type { Context } from "../context.ts";
import type { Runtime } from "../runtime.ts";
import { type FailedJob, type Reading, saveReading } from "./excerpts.ts";
import { readLog } from "./read-log.ts";
import type { Feedback } from "./view.ts";

/** A beat lends its connections and its time limit. */
export type Caller = Pick<Context, "home" | "secrets" | "now"> & Partial<Pick<Runtime, "http" | "signal">>;

export async function fetchReading(caller: Caller, job: FailedJob, tries: number, time: number): Promise<Reading> {
  const reading = await withGitHub(caller, time, (run, github, signal) => readLog(run, job, { github, signal, tries }));
  if ("excerpt" in reading) saveReading(caller.home, job, reading);
  return reading;
}

export function fetchFeedback(caller: Caller, { scope, finding }: FindingItem, time: number): Promise<Feedback> {
  return withGitHub(caller, time, async (_, github, signal) => {
    try {
      return await readFeedback(new Graph(github, ownerOf(scope.repo ?? "")), finding.target.feedback ?? []);
    } catch (error) {
      return { fault: signal.aborted ? "GitHub did not answer in time" : errorMessage(error) };
    }
  });
}

async function withGitHub<T>(
  caller: Caller,
  time: number,
  work: (run: Pick<Runtime, "http" | "secrets">, github: GitHub, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const run = { ...caller, http: caller.http ?? createHttp(caller.secrets.proxies()) };
  const timer = AbortSignal.timeout(time);
  const signal = caller.signal ? anySignal(caller.signal, timer) : timer;
  try {
    return await work(run, new GitHub(run, signal), signal);
  } finally {
    if (!caller.http) await run.http.close();
  }
}
