import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Load } from "../../test/fakes/github/load.ts";
import { MINUTE, SECOND } from "../../test/fakes/index.ts";
import type { Result } from "../../test/support/process.ts";
import {
  BINARY,
  findProgram,
  PROJECT,
  type RunOptions,
  Sandbox,
  type SandboxOptions,
} from "../../test/support/sandbox.ts";

export const BEAT = 30 * MINUTE;
const MOST_BEATS_TO_COVER = 8;

export interface Measurement {
  milliseconds: number;
  /** In milliseconds, of all its threads and children. */
  cpu: number;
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

/** The sandbox's preloads start Node's loader of ES modules, which slows bare Node more than it slows heartbeat. */
export function withoutPreloads(box: Sandbox): NodeJS.ProcessEnv {
  if (!box.clock.offset) return { NODE_OPTIONS: undefined };
  const clock = readFileSync(join(PROJECT, "test/support/preloads/clock.js"));
  return { NODE_OPTIONS: `--require=${box.write(join(box.root, "clock.cjs"), clock)}` };
}

/** Times a whole process. bash gives times to the millisecond, and GNU time the peak memory. */
export async function measure(box: Sandbox, command: string[], options: RunOptions = {}): Promise<Measurement> {
  const report = join(box.root, "measured");
  const script = `TIMEFORMAT="%3R %3U %3S"; { time "$@" 2>&3; } 3>&2 2>>"$0"`;
  const timed = [requireProgram("gtime", "time"), "--format=%M", `--output=${report}`, ...command];
  const env = { ...withoutPreloads(box), ...options.env };
  const result = await box.exec("bash", ["--norc", "-c", script, report, ...timed], { ...options, env });
  if (result.code !== 0) throw new Error(`${command.join(" ")} exited with ${result.code}:\n${result.stderr}`);
  const [kilobytes = 0, real = 0, user = 0, system = 0] = box.read(report).split(/\s+/).map(Number);
  return { milliseconds: real * SECOND, cpu: (user + system) * SECOND, megabytes: kilobytes / 1024, result };
}

interface BeatOptions extends RunOptions {
  binary?: string;
  isPulse?: boolean;
}

/** Measures one beat or pulse, then moves the clock on to the next. */
export async function measureBeat(box: Sandbox, { binary = BINARY, isPulse, ...options }: BeatOptions = {}) {
  const { github, clock } = box;
  const next = clock.now() + (isPulse ? MINUTE : BEAT);
  github.clearLog();
  const measured = await measure(box, ["node", binary, "check", "--json", ...(isPulse ? ["--pulse"] : [])], options);
  const wanted = isPulse ? "held" : "sent";
  if (measured.result.json.delivery !== wanted) throw new Error(`Not ${wanted}:\n${measured.result.stdout}`);
  clock.set(next);
  const load = { requests: github.requests.length, atOnce: github.peakConcurrency };
  return { ...measured, ...github.spent, ...github.busiestMinute(), ...load } satisfies Beat;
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

export function median<Key extends string>(measurements: Record<Key, number>[], key: Key): number {
  const sorted = measurements.map((measurement) => measurement[key]).sort((one, other) => one - other);
  const middle = sorted.slice(Math.ceil(sorted.length / 2) - 1, Math.floor(sorted.length / 2) + 1);
  return middle.reduce((sum, value) => sum + value, 0) / middle.length;
}

export function medianTime(measurements: Measurement[]): number {
  return median(measurements, "milliseconds");
}

export function highest<Key extends string>(measurements: Record<Key, number>[], key: Key): number {
  return Math.max(...measurements.map((measurement) => measurement[key]));
}
