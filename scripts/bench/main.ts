// Not a test: it prints figures, and says which targets they meet.
import { availableParallelism, cpus, loadavg, type } from "node:os";
import { parseArgs } from "node:util";
import { commands } from "./commands.ts";
import { growth } from "./growth.ts";
import { race } from "./race.ts";
import { setup } from "./setup.ts";
import { thousand } from "./thousand.ts";
import { week } from "./week.ts";
import { year } from "./year.ts";

const SECTIONS: Record<string, (rounds?: number) => Promise<void>> = {
  7: (rounds = 5) =>
    race({
      size: 7,
      rounds,
      serialRounds: rounds,
      targets: { serial: 10, parallel: 2, floor: 1.5, firstBeat: 5 },
      budget: { rest: 0, points: 7, megabytes: 120 },
    }),
  100: (rounds = 3) =>
    race({
      size: 100,
      rounds,
      serialRounds: 1,
      targets: { serial: 40, parallel: 5 },
      budget: { rest: 0, points: 60, megabytes: 150 },
    }),
  1000: (rounds = 1) => thousand(rounds),
  commands: (rounds = 9) => commands(rounds),
  setup: (rounds = 3) => setup(rounds),
  week,
  growth,
  year,
};
const USUAL_SECTIONS = ["7", "100", "commands"];

const { values, positionals } = parseArgs({ options: { rounds: { type: "string" } }, allowPositionals: true });
const named = positionals.flatMap((name) => (name === "all" ? Object.keys(SECTIONS) : name));
const rounds = values.rounds === undefined ? undefined : Number(values.rounds);

if (named.some((name) => !(name in SECTIONS)) || !((rounds ?? 1) >= 1)) {
  console.error(`Usage: npm run bench -- [${Object.keys(SECTIONS).join(" | ")} | all]... [--rounds N]`);
  console.error(`Without a section it runs ${USUAL_SECTIONS.join(", ")}. The others take many minutes.`);
  process.exit(2);
}

console.log(`${availableParallelism()} × ${cpus()[0]?.model}, ${type()}, Node ${process.version}.`);
console.log(`Load average at the start: ${loadavg()[0]?.toFixed(1)}. The services are fakes, with modelled latency.`);
for (const name of named.length > 0 ? named : USUAL_SECTIONS) await SECTIONS[name]?.(rounds);
