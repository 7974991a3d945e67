import { DAY, HOUR, MINUTE } from "../../system/duration.ts";
import type { PulseState, RepoPulse } from "./state.ts";

/** A fifth of GitHub's 90 s of response time a minute, at 0.3 s a request. Its other limits are looser. */
const QUESTIONS_A_MINUTE = 60;
export const AT_ONCE = 20;
/** Room is left below 500 and 250 for the requests that are in flight when the limit is reached. */
const HOURLY = { requests: 430, points: 200 };
/** Without this, a busy quarter of an hour would leave pulses deaf for the rest of it. */
const BURST = { within: 10 * MINUTE, share: 1 / 4 };

export interface Quota {
  requests: number;
  points: number;
}

export interface Question {
  repo: string;
  about: keyof RepoPulse["askedAt"];
}

/** What this pulse may still spend: `comfortably` to begin something, and `atMost` to finish it. */
export function quotaLeft(spent: PulseState["spent"], now: number): { comfortably: Quota; atMost: Quota } {
  const left = (kind: keyof Quota, within: number, share: number) =>
    spent.reduce((rest, each) => (now - each.at < within ? rest - each[kind] : rest), HOURLY[kind] * share);
  const hourly = (kind: keyof Quota) => left(kind, HOUR, 1);
  const paced = (kind: keyof Quota) => Math.min(hourly(kind), left(kind, BURST.within, BURST.share));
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
