import { MINUTE } from "../../test/fakes/index.ts";
import { addFleet } from "./fleet.ts";
import { beatUntilCovered, expectFindings, highest, inSandbox, measureBeat, medianTime, repeat } from "./measure.ts";
import { PULSING, quietPulses } from "./pulses.ts";
import { atMost, BEAT_COLUMNS, beatCells, budgetRows, printTable, TARGET_COLUMNS, time } from "./table.ts";

export function thousand(rounds: number): Promise<void> {
  return inSandbox({ config: PULSING }, async (box) => {
    addFleet(box, 1000);
    // Without latency, which would add minutes of waiting for GitHub's limits.
    const first = await beatUntilCovered(box);
    box.github.latency = box.telegram.latency = true;
    const quiet = await repeat(rounds, async () => expectFindings(await measureBeat(box), 0));
    const all = [...first, ...quiet];

    printTable(
      "1,000 repositories, by glob",
      ["Beat", ...BEAT_COLUMNS],
      [
        ...first.map((beat, index) => [`beat ${index + 1}, without latency`, ...beatCells([beat])]),
        ["quiet", ...beatCells(quiet)],
      ],
    );
    printTable("1,000 repositories: targets", TARGET_COLUMNS, [
      ["Quiet beat", ...atMost(medianTime(quiet), 6 * MINUTE, time)],
      ...budgetRows(quiet, all, { rest: 20, points: 600, megabytes: 250 }),
      ["Requests to one endpoint in a minute", ...atMost(highest(all, "requestsToOneEndpoint"), 900)],
      ["Seconds of response time in a minute", ...atMost(highest(all, "responseSeconds"), 90)],
    ]);
    await quietPulses(box, "1,000 repositories", 3);
  });
}
