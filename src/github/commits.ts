import * as z from "zod";
import { verdictOf } from "./actions.ts";
import { faults } from "./faults.ts";
import { encodePath, PAGE_SIZE, resource } from "./reader.ts";
import { timestamp } from "./replies.ts";

/** What a CI service says of a commit: a commit status or a check run. */
export interface Report {
  name: string;
  /** A check that is pending, skipped or cancelled is `undecided`. */
  state: "failed" | "passed" | "undecided";
  fromActions: boolean;
  url: string | null;
  at: number | null;
}

const PASSING = ["success", "neutral"];
/** Beside Actions' own: a status's `error`, and the way in which apps such as DCO refuse a commit. */
const FAILING = ["error", "action_required"];

function stateOf(result: string | null): Report["state"] {
  if (verdictOf(result) === "failed" || FAILING.includes(result ?? "")) return "failed";
  return PASSING.includes(result ?? "") ? "passed" : "undecided";
}

const status = z
  .object({ context: z.string(), state: z.string(), target_url: z.string().nullish(), updated_at: timestamp.nullish() })
  .transform(
    (raw): Report => ({
      name: raw.context,
      state: stateOf(raw.state),
      fromActions: false,
      url: raw.target_url ?? null,
      at: raw.updated_at ?? null,
    }),
  );

const checkRun = z
  .object({
    name: z.string(),
    conclusion: z.string().nullable(),
    app: z.object({ slug: z.string().optional() }).nullish(),
    html_url: z.string().nullish(),
    completed_at: timestamp.nullish(),
  })
  .transform((raw): Report => {
    return {
      name: raw.name,
      state: stateOf(raw.conclusion),
      fromActions: raw.app?.slug === "github-actions",
      url: raw.html_url ?? null,
      at: raw.completed_at ?? null,
    };
  });

/** Only a list that fits on one page can be held to its total. */
function whole(reports: Report[], total = 0): Report[] {
  if (total < PAGE_SIZE && reports.length < total) throw faults.partial();
  return reports;
}

const counted = z.object({ total_count: z.number().optional() });
const statusPage = counted
  .extend({ statuses: z.array(status) })
  .transform((page) => whole(page.statuses, page.total_count));
const checkRunPage = counted
  .extend({ check_runs: z.array(checkRun) })
  .transform((page) => whole(page.check_runs, page.total_count));
const statusList = z.array(status);
const refNames = z.array(z.object({ ref: z.string() })).transform((refs) => refs.map(({ ref }) => ref));
const branchName = z
  .object({ name: z.string() })
  .transform(({ name }) => name)
  .nullable();
const comparison = z
  .object({ commits: z.array(z.object({ sha: z.string() })) })
  .transform((compared) => compared.commits.map(({ sha }) => sha))
  .nullable();

const closedPull = z
  .object({
    number: z.number(),
    title: z.string(),
    merged_at: timestamp.nullish(),
    head: z.object({ sha: z.string() }),
  })
  .transform(({ number, title, merged_at, head }) => ({ number, title, mergedAt: merged_at ?? null, sha: head.sha }));
const closedPulls = z.array(closedPull);

/** Commits, the refs and pull requests that point at them, and what CI services say of them. */
export const commits = {
  /** The newest of each name. */
  statuses: (sha: string, page: number) =>
    resource(`/commits/${sha}/status`, { per_page: PAGE_SIZE, page }, statusPage),
  everyStatus: (sha: string, page: number) =>
    resource(`/commits/${sha}/statuses`, { per_page: PAGE_SIZE, page }, statusList),
  /** The newest of each name, or `all`. Fine-grained tokens may not read these. */
  checkRuns: (sha: string, page: number, filter?: "all") =>
    resource(`/commits/${sha}/check-runs`, { filter, per_page: PAGE_SIZE, page }, checkRunPage),
  /** Those after `base`, up to `head`, oldest first. Null where a force push has removed `base`. */
  between: (base: string, head: string) => resource(`/compare/${base}...${head}`, {}, comparison),
  /** Full names. A missing ref is an empty list here; elsewhere it is a 404, which GitHub also gives in error. */
  refsStartingWith: (kind: "heads" | "tags", name: string) =>
    resource(`/git/matching-refs/${kind}/${encodePath(name)}`, {}, refNames),
  /** What a branch is called today: GitHub redirects from its former names. */
  branchName: (name: string) => resource(`/branches/${encodeURIComponent(name)}`, {}, branchName),
  /** The newest first. `head` is `owner:branch`. */
  closedPulls: (head?: string) =>
    resource("/pulls", { state: "closed", head, sort: "updated", direction: "desc" }, closedPulls),
};
