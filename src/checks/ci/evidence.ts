import * as z from "zod";
import type { Job, Run } from "../../github/actions.ts";
import { byCreation } from "./runs.ts";

const job = z.object({
  id: z.number().optional(),
  name: z.string(),
  state: z.string().default("failure"),
  finished: z.boolean().default(true),
  step: z.string().nullable(),
  url: z.string().nullable(),
}) satisfies z.ZodType<Job>;

/** Tells a run's lane, and its place there. */
const position = z.object({
  id: z.number(),
  workflowId: z.number(),
  event: z.string(),
  branch: z.string().nullable(),
  fork: z.string().optional(),
  createdAt: z.number(),
});

const run = position.extend({
  attempt: z.number(),
  name: z.string().nullable(),
  path: z.string(),
  sha: z.string(),
  own: z.boolean(),
  state: z.string(),
  finished: z.boolean(),
  verdict: z.enum(["passed", "failed"]).nullable(),
  startedAt: z.number(),
  updatedAt: z.number(),
  failedJobs: z.array(job).optional(),
}) satisfies z.ZodType<Run>;

export const troubleType = z.enum(["failed", "cancelled", "queued", "stopped", "switched-off", "approval"]);

/** What is wrong in one place, by Actions' runs. */
const trouble = z.object({
  type: troubleType,
  /** The same while it lasts, so that a streak is news only once. */
  mark: z.string(),
  since: z.number().nullable(),
  /** The runs that show it, oldest first. They count even when GitHub no longer has them. */
  runs: z.array(run),
  /** The place's newest commit when it was last judged. */
  head: z.string().optional(),
  /** The id of a failed run that both this record and GitHub have lost. */
  lost: z.number().optional(),
});

/** What is wrong in one place, by other CI services. */
const externalFailure = z.object({
  /** The failed checks. Empty where the token cannot learn them. */
  names: z.array(z.string()),
  /** A check's mark, where that is not its name. */
  marks: z.record(z.string(), z.string()).default({}),
  url: z.string().nullable(),
  since: z.number().nullable(),
  /** When a beat last saw it at a head. */
  seenAt: z.number(),
  /** That head, and when the newest failure there was reported. */
  sha: z.string().optional(),
  reportedAt: z.number().optional(),
});

const current = z.object({
  repoId: z.number(),
  defaultBranch: z.string().nullable(),
  /** The default branch's earlier names, each with the time up to which its runs are the default branch's. */
  formerNames: z.record(z.string(), z.number()),
  /** By finding key. */
  troubles: z.record(z.string(), trouble),
  external: z.record(z.string(), externalFailure),
  /** Each lane's newest failure that is over. It stays over when the run that fixed it is deleted. */
  settled: z.array(position),
  /** When a workflow was last seen disabled, by its id. Its schedule missed no turns until then. */
  offUntil: z.record(z.string(), z.number()),
});

/** What verdicts rest on, and GitHub may not show again. */
export type Evidence = z.output<typeof current>;
export type Trouble = z.output<typeof trouble>;
export type ExternalFailure = z.output<typeof externalFailure>;
export type Position = z.output<typeof position>;

export function emptyEvidence(repoId: number): Evidence {
  return { repoId, defaultBranch: null, formerNames: {}, troubles: {}, external: {}, settled: [], offUntil: {} };
}

export function recordedRuns({ troubles }: Evidence): Run[] {
  return Object.values(troubles).flatMap(({ runs }) => runs);
}

/** What heartbeat 0.1.0 kept in its cache. */
const version1 = z
  .object({
    repoId: z.number(),
    history: z.object({ basis: z.string(), runs: z.array(run) }),
    troubles: z.record(z.string(), z.object({ type: troubleType, mark: z.string(), since: z.number(), run })),
    jobs: z.record(z.string(), z.array(job).catch([])),
    mended: z.array(z.number()),
    external: z.record(z.string(), externalFailure),
  })
  .transform(({ repoId, history, troubles, jobs, mended, external }): Evidence => {
    // It kept one run of a trouble, though a push and a schedule can both be red.
    const isStanding = (failure: Run) =>
      failure.verdict === "failed" &&
      !mended.includes(failure.id) &&
      !history.runs.some((later) => later.verdict === "passed" && isKin(later, failure) && later.id > failure.id);
    const migrated = Object.entries(troubles).map(([key, { run: last, ...rest }]) => {
      const others = history.runs.filter((each) => each.id < last.id && isKin(each, last) && isStanding(each));
      const failedJobs = jobs[`${last.id}:${last.attempt}:${last.state}`]?.map(withId);
      const shown = failedJobs?.length ? { ...last, failedJobs } : last;
      return [key, { ...rest, runs: [...(rest.type === "failed" ? others : []), shown].sort(byCreation) }];
    });
    return {
      ...emptyEvidence(repoId),
      defaultBranch: /^\["([^"]+)"/.exec(history.basis)?.[1] ?? null,
      troubles: Object.fromEntries(migrated),
      external,
      settled: history.runs.filter(({ id }) => mended.includes(id)),
    };
  });

function withId(failed: Job): Job {
  return { ...failed, id: Number(/\/job\/(\d+)/.exec(failed.url ?? "")?.[1]) || undefined };
}

function isKin(one: Run, other: Run): boolean {
  return one.workflowId === other.workflowId && one.branch === other.branch && one.own === other.own;
}

export const evidenceSchema = z.union([current, version1]);
