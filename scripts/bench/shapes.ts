import { setTimeout as sleep } from "node:timers/promises";
import { serverError } from "../../test/fakes/faults.ts";
import type { Repo } from "../../test/fakes/github/world/repo.ts";
import { HOUR, SECOND } from "../../test/fakes/index.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { type Beat, beatUntilCovered, expectFindings, inSandbox, measureBeat, medianTime, repeat } from "./measure.ts";
import { measureFloor } from "./rivals.ts";
import { atMost, BEAT_COLUMNS, beatCells, count, printTable, type Row, ratio, TARGET_COLUMNS } from "./table.ts";

/** Repositories that are costly to watch. Each function builds one, and gives how many findings it holds. */
const SHAPES = {
  "500 pull requests, half red": ({ github }) => addPulls(github.repo("acme/app"), 500, 2),
  "1,800 recent runs": ({ github }) => addRecentRuns(github.repo("acme/app"), 1800),
  "3,600 recent runs": ({ github }) => addRecentRuns(github.repo("acme/app"), 3600),
  "189 runs that never end": ({ github }) => addEndlessRuns(github.repo("acme/app"), 189),
  "600 workflows": ({ github }) => addWorkflows(github.repo("acme/app"), 600),
  "a query that is too heavy": addHeavyRepo,
} satisfies Record<string, (box: Sandbox) => number>;

type Played = { first: Beat[]; quiet: Beat[]; floor: number; timeouts: number };

export async function shapes(rounds: number): Promise<void> {
  const played = {} as Record<keyof typeof SHAPES, Played>;
  const rows: Row[] = [];
  for (const [name, build] of Object.entries(SHAPES)) {
    const result = await play(build, rounds);
    played[name as keyof typeof SHAPES] = result;
    const { first, quiet } = result;
    rows.push(...first.map((beat, index) => [`${name}: beat ${index + 1}`, ...beatCells([beat])]));
    rows.push([`${name}: quiet`, ...beatCells(quiet)]);
  }
  printTable("Costly shapes", ["Beat", ...BEAT_COLUMNS], rows);

  const requests = (beats: Beat[]) => beats.reduce((sum, beat) => sum + beat.requests, 0);
  const pulls = played["500 pull requests, half red"];
  const growth = (kind: "first" | "quiet") =>
    requests(played["3,600 recent runs"][kind]) / requests(played["1,800 recent runs"][kind]);
  printTable("Costly shapes: targets", TARGET_COLUMNS, [
    ["500 pull requests, quiet, against the floor", ...atMost(medianTime(pulls.quiet) / pulls.floor, 8, ratio)],
    ["Twice the runs: requests of a first beat", ...atMost(growth("first"), 2.2, ratio)],
    ["Twice the runs: requests of a quiet beat", ...atMost(growth("quiet"), 2.2, ratio)],
    ["Runs that never end: requests, quiet", ...atMost(requests(played["189 runs that never end"].quiet) / rounds, 10)],
    ["Too heavy: timeouts, quiet", ...atMost(played["a query that is too heavy"].timeouts, 0, count)],
  ]);
}

function play(build: (box: Sandbox) => number, rounds: number): Promise<Played> {
  return inSandbox({ latency: true, config: { repos: ["acme/*"] } }, async (box) => {
    const findings = build(box);
    const first = await beatUntilCovered(box);
    // What it has learnt about the size of its queries, it first uses on the second beat.
    const second = await measureBeat(box);
    const quiet = await repeat(rounds, async () => expectFindings(await measureBeat(box), findings));
    const timeouts = box.github.requestsTo(({ status }) => status === 502).length;
    return { first: [...first, second], quiet, timeouts, floor: (await measureFloor(box)).milliseconds };
  });
}

function addPulls(repo: Repo, size: number, oneRedIn: number): number {
  times(size, (index) => repo.pull().run(index % oneRedIn === 0 ? "failure" : "success"));
  repo.run("success");
  return size / oneRedIn;
}

/** GitHub gives up after ten seconds on any query for more than ten of its pull requests. */
function addHeavyRepo({ github }: Sandbox): number {
  const isHeavy = ({ body }: { body: string }) => Number(/pullRequests\(first: (\d+)/.exec(body)?.[1]) > 10;
  github.fail((exchange) => sleep(10 * SECOND).then(() => serverError()(exchange)), { on: isHeavy });
  return addPulls(github.repo("acme/app"), 40, 10);
}

/** On a hundred branches, over the last twelve hours. */
function addRecentRuns(repo: Repo, size: number): number {
  repo.run("success", { ago: 13 * HOUR });
  times(size, (index) => repo.run("success", { branch: `work-${index % 100}`, ago: (1 - index / size) * 12 * HOUR }));
  return 0;
}

/** GitHub sometimes leaves a run in progress for good, with all of its jobs green. */
function addEndlessRuns(repo: Repo, size: number): number {
  const jobs = [{ name: "test", outcome: "success" }];
  times(size, (index) => repo.run("in_progress", { branch: `work-${index}`, ago: 5 * HOUR, jobs }));
  repo.run("success");
  return 0;
}

/** Each ran on the last three pushes, and the first one is red. */
function addWorkflows(repo: Repo, size: number): number {
  times(3, () => {
    repo.push();
    times(size, (index) => repo.run(index === 0 ? "failure" : "success", { workflow: `Package ${index}` }));
  });
  return 1;
}

function times<T>(length: number, make: (index: number) => T): T[] {
  return Array.from({ length }, (_unused, index) => make(index));
}
