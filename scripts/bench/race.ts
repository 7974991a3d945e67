import { rmSync } from "node:fs";
import { addFleet } from "./fleet.ts";
import { type Beat, expectFindings, inSandbox, type Measurement, measureBeat, medianTime } from "./measure.ts";
import { prepareRivals, type Rival } from "./rivals.ts";
import * as table from "./table.ts";

export interface Race {
  size: number;
  rounds: number;
  /** The serial loop takes minutes on many repositories, and hardly varies. */
  serialRounds: number;
  targets: { serial: number; parallel: number; floor?: number; firstBeat?: number };
  budget: table.Budget;
}

type Results = Record<"first" | "quiet", Beat[]> & Record<Rival, Measurement[]>;

/** heartbeat, the two `gh` loops and the floor take turns on the same repositories. */
export async function race(plan: Race): Promise<void> {
  const results = await runRounds(plan);
  const rival = (runs: Measurement[]) => [table.count(runs.length), table.time(medianTime(runs))];
  table.printTable(
    `${plan.size} repositories`,
    ["Process", ...table.BEAT_COLUMNS],
    [
      ["heartbeat, quiet beat", ...table.beatCells(results.quiet)],
      ["heartbeat, first beat", ...table.beatCells(results.first)],
      ["gh loop, serial", ...rival(results.serial)],
      ["gh loop, parallel", ...rival(results.parallel)],
      ["floor", ...rival(results.floor)],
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
    const runRival = await prepareRivals(box, repos);
    const results: Results = { first: [], quiet: [], serial: [], parallel: [], floor: [] };
    for (let round = 0; round < rounds; round++) {
      if (round < serialRounds) results.serial.push(await runRival("serial"));
      results.parallel.push(await runRival("parallel"));
      results.floor.push(await runRival("floor"));
      rmSync(box.path("state"), { recursive: true, force: true });
      results.first.push(expectFindings(await measureBeat(box), 0));
      results.quiet.push(expectFindings(await measureBeat(box), 0));
    }
    return results;
  });
}

function speedRows({ targets }: Race, results: Results): table.Row[] {
  const { atLeast, atMost, ratio } = table;
  const compare = (one: keyof Results, other: keyof Results) => medianTime(results[one]) / medianTime(results[other]);
  const rows = [
    ["Faster than the serial loop", ...atLeast(compare("serial", "quiet"), targets.serial, ratio)],
    ["Faster than the parallel loop", ...atLeast(compare("parallel", "quiet"), targets.parallel, ratio)],
  ];
  if (targets.floor) rows.push(["Slower than the floor", ...atMost(compare("quiet", "floor"), targets.floor, ratio)]);
  if (targets.firstBeat) {
    rows.push(["First beat, faster than serial", ...atLeast(compare("serial", "first"), targets.firstBeat, ratio)]);
  }
  return rows;
}
