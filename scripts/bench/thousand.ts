import { MINUTE } from "../../test/fakes/index.ts";
import { addFleet, breakATenth } from "./fleet.ts";
import { beatUntilCovered, expectFindings, highest, inSandbox, measureBeat, medianTime, repeat } from "./measure.ts";
import { atMost, BEAT_COLUMNS, beatCells, budgetRows, printTable, TARGET_COLUMNS, time } from "./table.ts";

export function thousand(rounds: number): Promise<void> {
  return inSandbox({ latency: true, config: { repos: ["acme/*"] } }, async (box) => {
    const repos = addFleet(box, 1000);
    const first = await beatUntilCovered(box);
    const quiet = await repeat(rounds, async () => expectFindings(await measureBeat(box), 0));
    const broken = breakATenth(repos);
    const busy = expectFindings(await measureBeat(box), broken);
    const all = [...first, ...quiet, busy];

    printTable(
      "1,000 repositories, by glob",
      ["Beat", ...BEAT_COLUMNS],
      [
        ...first.map((beat, index) => [`beat ${index + 1}, ${beat.result.json.status}`, ...beatCells([beat])]),
        ["quiet", ...beatCells(quiet)],
        ["a tenth changed", ...beatCells([busy])],
      ],
    );
    printTable("1,000 repositories: targets", TARGET_COLUMNS, [
      ["Quiet beat", ...atMost(medianTime(quiet), 6 * MINUTE, time)],
      ...budgetRows(quiet, all, { rest: 20, points: 600, megabytes: 250 }),
      ["Requests to one endpoint in a minute", ...atMost(highest(all, "requestsToOneEndpoint"), 900)],
      ["Seconds of response time in a minute", ...atMost(highest(all, "responseSeconds"), 90)],
    ]);
  });
}
