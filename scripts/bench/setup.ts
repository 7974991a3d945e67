import { crontab } from "../../test/schedule/stand-ins.ts";
import { BINARY } from "../../test/support/sandbox.ts";
import { addFleet } from "./fleet.ts";
import { highest, inSandbox, type Measurement, measure, medianTime, repeat } from "./measure.ts";
import { memory, printTable, time } from "./table.ts";

const SIZES = [7, 100];
const STEPS = ["init acme/*", "install --scheduler cron", "doctor", "tasks run Greeting", "uninstall"];

/** The commands that talk to the services or the scheduler, in the order that a new user runs them. */
export async function setup(rounds: number): Promise<void> {
  for (const size of SIZES) {
    const walks = await repeat(rounds, () => walkThrough(size));
    const rows = STEPS.map((line, step) => {
      const runs = walks.flatMap((walk) => walk[step] ?? []);
      return [line, time(medianTime(runs)), memory(highest(runs, "megabytes"))];
    });
    printTable(`Set-up: ${size} repositories`, ["Command", "Median", "Peak memory"], rows);
  }
}

function walkThrough(size: number): Promise<Measurement[]> {
  return inSandbox({ latency: true }, async (box) => {
    addFleet(box, size);
    crontab(box);
    box.write("agent/HEARTBEAT.md", "## Greeting\nwhen: daily at 9:00\n\nGood morning.\n");
    const walk: Measurement[] = [];
    for (const line of STEPS) walk.push(await measure(box, ["node", BINARY, ...line.split(" ")]));
    return walk;
  });
}
