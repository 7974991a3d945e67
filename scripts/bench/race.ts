import { rmSync } from "node:fs";
import { addFleet } from "./fleet.ts";
import {
  BEAT,
  type Beat,
  expectFindings,
  inSandbox,
  type Measurement,
  measureBeat,
  median,
  medianTime,
} from "./measure.ts";
import { measureFloor, prepareFirstRelease, prepareLoop } from "./rivals.ts";
import * as table from "./table.ts";

interface Race {
  size: number;
  rounds: number;
  /** The serial loop takes minutes on many repositories, and hardly varies. */
  serialRounds: number;
  targets: { parallel: number; serial?: number; floor?: number; cpu?: number };
  budget: table.Budget;
}

type Results = Record<"first" | "quiet" | "old", Beat[]> & Record<"serial" | "parallel" | "floor", Measurement[]>;

/** heartbeat, its first release, the two `gh` loops and the floor take turns on the same repositories. */
export async function race(plan: Race): Promise<void> {
  const results = await runRounds(plan);
  table.printTable(
    `${plan.size} repositories`,
    ["Process", ...table.BEAT_COLUMNS],
    [
      ["heartbeat, quiet beat", ...table.beatCells(results.quiet)],
      ["heartbeat, first beat", ...table.beatCells(results.first)],
      ["0.1.0, quiet beat", ...table.beatCells(results.old)],
      ...(plan.serialRounds > 0 ? [["gh loop, serial", ...table.processCells(results.serial)]] : []),
      ["gh loop, parallel", ...table.processCells(results.parallel)],
      ["floor", ...table.processCells(results.floor)],
    ],
  );
  table.printTable(`${plan.size} repositories: targets`, table.TARGET_COLUMNS, [
    ...speedRows(plan, results),
    ...table.budgetRows(results.quiet, [...results.first, ...results.quiet], plan.budget),
  ]);
}

function runRounds({ size, rounds, serialRounds }: Race): Promise<Results> {
  return inSandbox({ latency: true }, async (box) => {
    const repos = addFleet(box, size).map((repo) => repo.fullName);
    box.writeConfig({ repos });
    const measureLoop = await prepareLoop(box, repos);
    const firstRelease = await prepareFirstRelease(box);
    await measureBeat(box, firstRelease);
    const results: Results = { first: [], quiet: [], old: [], serial: [], parallel: [], floor: [] };
    for (let round = 0; round < rounds; round++) {
      if (round < serialRounds) results.serial.push(await measureLoop("serial"));
      results.parallel.push(await measureLoop("parallel"));
      results.floor.push(await measureFloor(box));
      rmSync(box.path("state"), { recursive: true, force: true });
      const start = box.clock.now();
      results.old.push(expectFindings(await measureBeat(box, firstRelease), 0));
      box.clock.set(start);
      results.first.push(expectFindings(await measureBeat(box), 0));
      results.quiet.push(expectFindings(await measureBeat(box), 0));
      // Each keeps to its own half hours: after a longer gap, a beat first waits for the network.
      box.clock.set(start + BEAT);
    }
    return results;
  });
}

function speedRows({ targets: { serial, parallel, floor, cpu } }: Race, results: Results): table.Row[] {
  const { atLeast, atMost, ratio } = table;
  const compare = (one: keyof Results, other: keyof Results) => medianTime(results[one]) / medianTime(results[other]);
  const cpuShare = median(results.quiet, "cpu") / median(results.old, "cpu");
  return [
    serial && ["Faster than the serial loop", ...atLeast(compare("serial", "quiet"), serial, ratio)],
    ["Faster than the parallel loop", ...atLeast(compare("parallel", "quiet"), parallel, ratio)],
    floor && ["Slower than the floor", ...atMost(compare("quiet", "floor"), floor, ratio)],
    cpu && ["CPU time, against 0.1.0", ...atMost(cpuShare, cpu, ratio)],
  ].filter((row) => Array.isArray(row));
}
