import { listingPage } from "../../checks/ci/listing.ts";
import { recallFrom } from "../../checks/run.ts";
import type { RunPage } from "../../github/actions.ts";
import { type Cache, loadCache } from "../../github/cache.ts";
import { GitHub } from "../../github/client.ts";
import { githubApiUrl } from "../../github/host.ts";
import { isOpen, type Ledger } from "../../ledger/ledger.ts";
import { expand } from "../collect/selection.ts";
import type { Runtime } from "../runtime.ts";
import { newRepoPulse, type PulseState } from "./state.ts";

/** The repositories that pulses ask about. Asking each minute with a refused token would lock the user out. */
export function watchedRepos(run: Runtime, ledger: Ledger, known: PulseState["repos"]): PulseState["repos"] {
  const stopped = ledger.causes.filter((entry) => isOpen(entry) && entry.scope.check === "ci" && entry.cause.needsUser);
  const barred = new Set(stopped.map(({ scope }) => scope.repo));
  const names = expand({ run, recall: recallFrom(ledger) }, run.config.repos ?? []).filter((name) => !barred.has(name));
  return Object.fromEntries(names.map((name) => [name, known[name] ?? newRepoPulse()]));
}

export function openGitHub(run: Runtime, stop: AbortSignal): { github: GitHub; cache: Cache } {
  const cache = loadCache(run.home, githubApiUrl(run.secrets));
  return { cache, github: new GitHub(run, stop, cache.tokens) };
}

/** A repository's newest runs as the last check saw them. Null where no check has. */
export function knownRuns(cache: Cache, repo: string): { path: string; etag: string; activeAt: number } | null {
  const { path } = listingPage(1);
  const { etag, value } = cache.repos[repo.toLowerCase()]?.replies[path] ?? {};
  const runs = (value as RunPage | undefined)?.runs ?? [];
  return etag ? { path, etag, activeAt: Math.max(0, ...runs.map(({ updatedAt }) => updatedAt)) } : null;
}
