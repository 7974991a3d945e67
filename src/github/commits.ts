import * as z from "zod";
import { verdictOf } from "./actions.ts";
import { PAGE_SIZE, resource } from "./reader.ts";
import { timestamp } from "./replies.ts";

/** What a CI service says of a commit: a commit status or a check run. */
export interface Report {
  name: string;
  state: "failed" | "pending" | "other";
  fromActions: boolean;
  url: string | null;
  at: number | null;
}

const STATUS_STATES: Record<string, Report["state"]> = { failure: "failed", error: "failed", pending: "pending" };

const status = z
  .object({ context: z.string(), state: z.string(), target_url: z.string().nullish(), updated_at: timestamp.nullish() })
  .transform(
    (raw): Report => ({
      name: raw.context,
      state: STATUS_STATES[raw.state] ?? "other",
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
    const outcome = verdictOf(raw.conclusion) === "failed" ? "failed" : "other";
    return {
      name: raw.name,
      state: raw.conclusion === null ? "pending" : outcome,
      fromActions: raw.app?.slug === "github-actions",
      url: raw.html_url ?? null,
      at: raw.completed_at ?? null,
    };
  });

const statusPage = z.object({ statuses: z.array(status) }).transform((page) => page.statuses);
const checkRunPage = z.object({ check_runs: z.array(checkRun) }).transform((page) => page.check_runs);
const optionalRef = z.object({ ref: z.string() }).nullable();

export const commits = {
  statuses: (sha: string, page: number) =>
    resource(`/commits/${sha}/status`, { per_page: PAGE_SIZE, page }, statusPage),
  /** Fine-grained tokens may not read these. */
  checkRuns: (sha: string, page: number) =>
    resource(`/commits/${sha}/check-runs`, { per_page: PAGE_SIZE, page }, checkRunPage),
  ref: (kind: "heads" | "tags", name: string) =>
    resource(`/git/ref/${kind}/${name.split("/").map(encodeURIComponent).join("/")}`, {}, optionalRef),
};
