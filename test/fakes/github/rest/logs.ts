import type { Reply } from "../../exchange.ts";
import { FakeLogHost } from "../log-host.ts";
import type { Repo } from "../world/repo.ts";
import type { Call, RepoRoute } from "./call.ts";

export const logRoutes: RepoRoute[] = [[/^\/actions\/jobs\/(\d+)\/logs$/, "actions", linkToLog]];

/** A job without a `log` is one whose log has expired. */
function linkToLog(_call: Call, repo: Repo, id: string): Reply | undefined {
  const log = repo.runs.flatMap((run) => run.jobs.filter((_, index) => run.jobId(index) === Number(id)))[0]?.log;
  if (log === undefined) return undefined;
  return { status: 302, locate: async (server) => (await server.neighbour(FakeLogHost)).link(log) };
}
