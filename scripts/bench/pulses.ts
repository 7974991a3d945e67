import { MINUTE } from "../../test/fakes/index.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { addFleet } from "./fleet.ts";
import { BEAT, highest, inSandbox, measureBeat, repeat } from "./measure.ts";
import { atMost, BEAT_COLUMNS, beatCells, printTable, TARGET_COLUMNS, time } from "./table.ts";

export const PULSING = { repos: ["acme/*"], pulse: "1m" };

export async function pulses(rounds: number): Promise<void> {
  for (const size of [7, 100]) {
    await inSandbox({ latency: true, config: PULSING }, async (box) => {
      addFleet(box, size);
      await measureBeat(box);
      await quietPulses(box, `${size} repositories`, rounds);
    });
  }
  printTable("A task that is due at 09:15", ["Sent at"], [[await timesOfTask()]]);
}

/** Measures the pulses that follow the beat that was just measured. A pulse may use a fifth of GitHub's limits. */
export async function quietPulses(box: Sandbox, title: string, rounds: number): Promise<void> {
  box.clock.advance(MINUTE - BEAT);
  const quiet = await repeat(rounds, () => measureBeat(box, { isPulse: true }));
  printTable(`Quiet pulses: ${title}`, BEAT_COLUMNS, [beatCells(quiet)]);
  printTable(`Quiet pulses: ${title}: targets`, TARGET_COLUMNS, [
    ["REST quota", ...atMost(highest(quiet, "rest"), 0)],
    ["GraphQL points", ...atMost(highest(quiet, "points"), 0)],
    ["Requests at once", ...atMost(highest(quiet, "atOnce"), 100 / 5)],
    ["Requests to one endpoint", ...atMost(highest(quiet, "requestsToOneEndpoint"), 900 / 5)],
    ["Seconds of response time", ...atMost(highest(quiet, "responseSeconds"), 90 / 5)],
    ["The longest", ...atMost(highest(quiet, "milliseconds"), MINUTE, time)],
  ]);
}

function timesOfTask(): Promise<string> {
  return inSandbox({ config: { ...PULSING, repos: [] } }, async (box) => {
    box.write("agent/HEARTBEAT.md", "## Stand-up\nwhen: daily at 9:15\n\nTime for the stand-up.\n");
    for (let minute = 0; minute < 20; minute++) {
      box.clock.set(Date.parse("2027-03-01T09:00Z") + minute * MINUTE);
      await box.check(["--pulse"]);
    }
    const sent = box.telegram.messages.filter(({ text }) => text.includes("Time for the stand-up"));
    return sent.map(({ at }) => new Date(at).toISOString().slice(11, 16)).join(", ") || "never";
  });
}
