import type { Sandbox } from "../../test/support/sandbox.ts";
import { addFleet, breakATenth } from "./fleet.ts";
import { type Beat, beatUntilCovered, expectFindings, inSandbox, measureBeat } from "./measure.ts";
import { atMost, BEAT_COLUMNS, beatCells, printTable, type Row, ratio, TARGET_COLUMNS } from "./table.ts";

interface Shape {
  name: string;
  /** Each is ten times the one before. */
  sizes: number[];
  /** Gives the beats that it measured, by name. */
  play(box: Sandbox, size: number): Promise<Record<string, Beat>>;
}

const SHAPES: Shape[] = [
  { name: "repositories", sizes: [10, 100], play: busyFleet },
  { name: "open pull requests", sizes: [50, 500], play: manyPulls },
  { name: "workflows", sizes: [6, 60, 600], play: manyWorkflows },
];

export async function growth(): Promise<void> {
  for (const shape of SHAPES) await grow(shape);
}

async function grow({ name, sizes, play }: Shape): Promise<void> {
  const figures: Row[] = [];
  const targets: Row[] = [];
  let smaller: Record<string, Beat> = {};
  for (const size of sizes) {
    const beats = await inSandbox({ latency: true, config: { repos: ["acme/*"] } }, (box) => play(box, size));
    for (const [kind, beat] of Object.entries(beats)) {
      figures.push([`${size}, ${kind}`, ...beatCells([beat])]);
      targets.push(...growthRows(`${size / 10} to ${size}, ${kind}`, smaller[kind], beat));
    }
    smaller = beats;
  }
  printTable(`More ${name}`, ["Beat", ...BEAT_COLUMNS], figures);
  printTable(`More ${name}: growth at ten times the size`, TARGET_COLUMNS, targets);
}

function growthRows(name: string, small: Beat | undefined, large: Beat): Row[] {
  if (!small) return [];
  return [
    [`${name}: time`, ...atMost(large.milliseconds / small.milliseconds, 10, ratio)],
    [`${name}: memory`, ...atMost(large.megabytes / small.megabytes, 10, ratio)],
  ];
}

async function busyFleet(box: Sandbox, size: number): Promise<Record<string, Beat>> {
  const repos = addFleet(box, size);
  expectFindings(await measureBeat(box), 0);
  const broken = breakATenth(repos);
  return { "a tenth changed": expectFindings(await measureBeat(box), broken) };
}

/** One in ten has an unresolved thread, and another one in ten is red. */
function manyPulls(box: Sandbox, size: number): Promise<Record<string, Beat>> {
  const repo = box.github.repo("acme/app");
  for (let index = 0; index < size; index++) {
    const pull = repo.pull();
    pull.thread({ resolved: index % 10 !== 0 });
    pull.run(index % 10 === 5 ? "failure" : "success");
  }
  repo.run("success");
  return firstAndQuiet(box, size / 5);
}

/** Each ran on the last three pushes, and the first one is red. */
function manyWorkflows(box: Sandbox, size: number): Promise<Record<string, Beat>> {
  const repo = box.github.repo("acme/app");
  for (let push = 0; push < 3; push++) {
    repo.push();
    for (let index = 0; index < size; index++) {
      repo.run(index === 0 ? "failure" : "success", { workflow: `Package ${index}` });
    }
  }
  return firstAndQuiet(box, 1);
}

async function firstAndQuiet(box: Sandbox, findings: number): Promise<Record<string, Beat>> {
  const first = (await beatUntilCovered(box)).map((beat, index) => [`beat ${index + 1}`, beat]);
  return { ...Object.fromEntries(first), quiet: expectFindings(await measureBeat(box), findings) };
}
