import { DAY, HOUR, MINUTE } from "../../system/duration.ts";
import type { PulseState, RepoPulse } from "./state.ts";

/** A fifth of GitHub's 90 s of response time a minute, at 0.32 s a request. Its other limits are looser. */
const QUESTIONS_A_MINUTE = 56;
export const AT_ONCE = 20;
/** Room is left below 500 and 250 for the requests that are in flight when the limit is reached. */
const HOURLY = { requests: 430, points: 200 };
/** This share may go at once. The rest comes evenly, so that a busy ten minutes do not leave pulses deaf for fifty. */
const BURST = 1 / 4;

export interface Quota {
  requests: number;
  points: number;
}

export interface Question {
  repo: string;
  about: keyof RepoPulse["askedAt"];
}

/** What the last hour has left this pulse: `comfortably` to begin something, and `atMost` to finish it. */
export function quotaLeft(spent: PulseState["spent"], now: number): { comfortably: Quota; atMost: Quota } {
  const since = (kind: keyof Quota, index: number) => spent.slice(index).reduce((sum, each) => sum + each[kind], 0);
  const hourly = (kind: keyof Quota) => HOURLY[kind] - since(kind, 0);
  const paced = (kind: keyof Quota) => {
    const earned = (from: number) => HOURLY[kind] * (BURST + ((1 - BURST) * (now - from)) / HOUR);
    return Math.min(earned(now), hourly(kind), ...spent.map(({ at }, index) => earned(at) - since(kind, index)));
  };
  return {
    comfortably: { requests: paced("requests"), points: paced("points") },
    atMost: { requests: hourly("requests"), points: hourly("points") },
  };
}

/**
 * The questions that one pulse has room for. Runs go before issues, and repositories that were active in the last day
 * before the others. A fifth of the room goes to whatever has waited longest, so that all get their turn.
 */
export function chooseQuestions(repos: [string, RepoPulse][], interval: number, now: number): Question[] {
  const room = Math.floor((QUESTIONS_A_MINUTE * Math.min(interval, MINUTE)) / MINUTE);
  const preferred = room - Math.ceil(room / 5);
  const questions = repos.flatMap(([repo, { etag, activeAt, askedAt }]) => {
    const isIdle = repos.length > preferred && now - activeAt > DAY;
    const abouts = etag ? (["runs", "issues"] as const) : (["runs"] as const);
    return abouts.map((about, index) => ({ repo, about, rank: (isIdle ? 2 : 0) + index, askedAt: askedAt[about] }));
  });
  questions.sort((one, other) => one.rank - other.rank || one.askedAt - other.askedAt);
  const rest = questions.splice(preferred).sort((one, other) => one.askedAt - other.askedAt);
  return [...questions, ...rest].slice(0, room);
}

/** The repositories whose issues and pull requests pulses ask about. Each costs a beat one conditional request. */
export function mostActive(repos: [string, RepoPulse][]): [string, RepoPulse][] {
  return repos.toSorted(([, one], [, other]) => other.activeAt - one.activeAt).slice(0, QUESTIONS_A_MINUTE);
}
