import type { Load } from "../../test/fakes/github/load.ts";
import { MINUTE } from "../../test/fakes/index.ts";
import type { Result } from "../../test/support/process.ts";
import { BINARY, findProgram, type RunOptions, Sandbox, type SandboxOptions } from "../../test/support/sandbox.ts";

export const BEAT = 30 * MINUTE;
const MOST_BEATS_TO_COVER = 8;

export interface Measurement {
  milliseconds: number;
  megabytes: number;
  result: Result;
}

export interface Beat extends Measurement, Load {
  rest: number;
  points: number;
  requests: number;
  atOnce: number;
}

export async function inSandbox<T>(options: SandboxOptions, work: (box: Sandbox) => Promise<T>): Promise<T> {
  const box = await Sandbox.start(options);
  try {
    return await work(box);
  } finally {
    await box.stop();
  }
}

export function requireProgram(...names: string[]): string {
  const path = names.map(findProgram).find(Boolean);
  if (!path) throw new Error(`The benchmark needs ${names.join(" or ")} on PATH.`);
  return path;
}

/** Times a whole process. Its peak memory comes from GNU time: a child of this process would inherit our own peak. */
export async function measure(box: Sandbox, command: string[], options: RunOptions = {}): Promise<Measurement> {
  const time = requireProgram("gtime", "time");
  const report = `${box.root}/peak-memory`;
  const started = performance.now();
  const result = await box.exec(time, ["--format=%M", `--output=${report}`, ...command], options);
  const milliseconds = performance.now() - started;
  if (result.code !== 0) throw new Error(`${command.join(" ")} exited with ${result.code}:\n${result.stderr}`);
  return { milliseconds, megabytes: Number(box.read(report)) / 1024, result };
}

/** Measures one beat, then moves the clock on to the next. */
export async function measureBeat(box: Sandbox): Promise<Beat> {
  const { github, clock } = box;
  const next = clock.now() + BEAT;
  github.clearLog();
  const measured = await measure(box, ["node", BINARY, "check", "--json"]);
  if (measured.result.json.delivery !== "sent") throw new Error(`The beat sent nothing:\n${measured.result.stdout}`);
  clock.set(next);
  return {
    ...measured,
    ...github.spent,
    ...github.busiestMinute(),
    requests: github.requests.length,
    atOnce: github.peakConcurrency,
  };
}

/** A first beat may run out of time or quota, and leave the rest to the next ones. */
export async function beatUntilCovered(box: Sandbox): Promise<Beat[]> {
  const beats: Beat[] = [];
  while (beats.length < MOST_BEATS_TO_COVER && beats.at(-1)?.result.json.unchecked.length !== 0) {
    beats.push(await measureBeat(box));
  }
  return beats;
}

/** A fast beat counts only if it checked everything, and found what there is to find. */
export function expectFindings(beat: Beat, count: number): Beat {
  const { findings, unchecked, message } = beat.result.json;
  if (findings.length !== count || unchecked.length > 0) {
    throw new Error(`Expected ${count} findings and nothing unchecked, but the beat said:\n${message}`);
  }
  return beat;
}

export async function repeat<T>(times: number, work: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < times) results.push(await work());
  return results;
}

export function medianTime(measurements: Measurement[]): number {
  const sorted = measurements.map(({ milliseconds }) => milliseconds).sort((one, other) => one - other);
  const middle = sorted.slice(Math.ceil(sorted.length / 2) - 1, Math.floor(sorted.length / 2) + 1);
  return middle.reduce((sum, value) => sum + value, 0) / middle.length;
}

export function highest<Key extends string>(measurements: Record<Key, number>[], key: Key): number {
  return Math.max(...measurements.map((measurement) => measurement[key]));
}
