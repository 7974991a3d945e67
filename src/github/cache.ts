import { join } from "node:path";
import * as z from "zod";
import type { Home } from "../config/home.ts";
import { writeAtomically } from "../system/files.ts";
import { readState } from "../system/state.ts";
import { type Hints, hints } from "./hints.ts";
import type { KeptReplies } from "./reader.ts";
import type { AcceptedTokens } from "./tokens.ts";

/** Raise it whenever anything that is stored changes its shape: the old cache is then dropped. */
const VERSION = 5;

export interface RepoCache {
  askedAt: number;
  /** When each check was last complete, so that what a beat did not reach goes first on the next. */
  checkedAt: Record<string, number>;
  hints: Hints;
  replies: KeptReplies;
  /** What each check remembers, under its name. */
  notes: Record<string, unknown>;
}

/** What beats remember of GitHub. Losing it costs requests, and changes no verdict. */
export interface Cache {
  tokens: AcceptedTokens;
  /** Replies about no watched repository: owners' listings, and the issues that blockers wait on. */
  replies: Record<string, KeptReplies>;
  /** By name in lower case. */
  repos: Record<string, RepoCache>;
}

// Checking every stored run would cost more than a quiet beat. A repository whose entry proves unusable loses it.
const table = <T>() => z.custom<T>((value) => typeof value === "object" && value !== null);

const stored = z.object({
  version: z.literal(VERSION),
  apiUrl: z.string(),
  tokens: z.record(z.string(), z.number().nullable()),
  replies: z.record(z.string(), table<KeptReplies>()),
  repos: z.record(
    z.string(),
    z.object({
      askedAt: z.number(),
      checkedAt: z.record(z.string(), z.number()),
      hints,
      replies: table<KeptReplies>(),
      notes: table<RepoCache["notes"]>(),
    }),
  ),
});

export function loadCache(home: Home, apiUrl: string): Cache {
  const cache = readState(pathOf(home), stored);
  return cache?.apiUrl === apiUrl ? cache : { tokens: {}, replies: {}, repos: {} };
}

/** Titles and step names are stored, and people paste secrets into those. */
export function saveCache(home: Home, apiUrl: string, cache: Cache, redact: (text: string) => string): void {
  try {
    writeAtomically(pathOf(home), redact(JSON.stringify({ ...cache, version: VERSION, apiUrl })), { durable: false });
  } catch {
    // The next beat asks again, and this one's message tells of the disk.
  }
}

export function emptyRepoCache(): RepoCache {
  return { askedAt: 0, checkedAt: {}, hints: {}, replies: {}, notes: {} };
}

function pathOf(home: Home): string {
  return join(home.cache, "github.json");
}
