import { useTls } from "../../test/support/tls.ts";
import { addFleet } from "./fleet.ts";
import { expectFindings, inSandbox, type Measurement, measureBeat, medianTime, repeat } from "./measure.ts";
import { measureFloor, prepareFirstRelease } from "./rivals.ts";
import { PROCESS_COLUMNS, printTable, processCells, ratio } from "./table.ts";

/** A quiet beat and the floor over TLS, as real ones are. */
export function overTls(rounds: number): Promise<void> {
  return inSandbox({ latency: true }, async (box) => {
    box.writeConfig({ repos: addFleet(box, 7).map((repo) => repo.fullName) });
    await useTls(box);
    const firstRelease = await prepareFirstRelease(box);
    const [, ...runs] = await repeat(rounds + 1, async () => {
      const start = box.clock.now();
      const old = expectFindings(await measureBeat(box, firstRelease), 0);
      box.clock.set(start);
      return { old, quiet: expectFindings(await measureBeat(box), 0), floor: await measureFloor(box) };
    });
    const of = (name: "quiet" | "old" | "floor") => runs.map((run) => run[name]);
    const cells = (each: Measurement[]) => [...processCells(each), ratio(medianTime(each) / medianTime(of("floor")))];
    printTable(
      "7 repositories, over TLS",
      ["Process", ...PROCESS_COLUMNS, "Against the floor"],
      [
        ["heartbeat, quiet beat", ...cells(of("quiet"))],
        ["0.1.0, quiet beat", ...cells(of("old"))],
        ["floor", ...cells(of("floor"))],
      ],
    );
  });
}
