import pLimit from "p-limit";
import { hasChanged, lastUpdate } from "../../github/changes.ts";
import { causeOf } from "../../github/faults.ts";
import type { Runtime } from "../runtime.ts";
import { knownRuns, openGitHub } from "./known.ts";
import { AT_ONCE, chooseQuestions, type Question } from "./share.ts";
import { REST_AFTER_FAULT, type RepoPulse } from "./state.ts";

interface Limits {
  interval: number;
  /** How many repositories can be checked in full. */
  room: number;
  stop: AbortSignal;
}

/** Marks the repositories that GitHub shows changed. Each yes costs quota, so it stops at as many as can be checked. */
export async function findChanges(run: Runtime, repos: [string, RepoPulse][], { interval, room, stop }: Limits) {
  const now = run.now();
  const { github, cache } = openGitHub(run, stop);
  const ask = async ({ repo: name, about }: Question, repo: RepoPulse): Promise<boolean> => {
    if (about === "runs") {
      const runs = knownRuns(cache, name);
      return !runs || hasChanged(github, name, runs.path, runs.etag);
    }
    const update = await lastUpdate(github, name, repo.etag);
    if (update) repo.etag = update.etag;
    return update !== null;
  };

  const unchanged = new Map(repos.filter(([, { isChanged }]) => !isChanged));
  let found = repos.length - unchanged.size;
  await pLimit(AT_ONCE).map(chooseQuestions([...unchanged], interval, now), async (question) => {
    const repo = unchanged.get(question.repo);
    if (!repo || found >= room) return;
    repo.askedAt[question.about] = now;
    const isChanged = await ask(question, repo).catch((error) => {
      // What the user must mend is met again by the full check, which tells it.
      const { needsUser } = causeOf(error);
      if (!needsUser) repo.restsUntil = now + REST_AFTER_FAULT;
      else if (question.about === "issues") repo.etag = undefined;
      return needsUser;
    });
    if (isChanged && !repo.isChanged) found++;
    repo.isChanged ||= isChanged;
  });
}
