// Not a test: it prints figures, and says which targets they meet.
import { availableParallelism, cpus, loadavg, type } from "node:os";
import { parseArgs } from "node:util";
import { commands } from "./commands.ts";
import { pulses } from "./pulses.ts";
import { race } from "./race.ts";
import { setup } from "./setup.ts";
import { shapes } from "./shapes.ts";
import { thousand } from "./thousand.ts";
import { overTls } from "./tls.ts";
import { watching } from "./watch.ts";
import { week } from "./week.ts";
import { year } from "./year.ts";

const SECTIONS: Record<string, (rounds?: number) => Promise<void>> = {
  7: (rounds = 7) =>
    race({
      size: 7,
      rounds,
      serialRounds: 3,
      targets: { serial: 13, parallel: 2.2, floor: 1.25, cpu: 0.5 },
      budget: { rest: 0, points: 7, megabytes: 80 },
    }),
  tls: (rounds = 7) => overTls(rounds),
  100: (rounds = 3) =>
    race({
      size: 100,
      rounds,
      serialRounds: 0,
      targets: { parallel: 8 },
      budget: { rest: 0, points: 60, megabytes: 150 },
    }),
  1000: (rounds = 1) => thousand(rounds),
  shapes: (rounds = 1) => shapes(rounds),
  pulses: (rounds = 5) => pulses(rounds),
  watch: (rounds = 3) => watching(rounds),
  commands: (rounds = 7) => commands(rounds),
  setup: (rounds = 1) => setup(rounds),
  week,
  year,
};
const USUAL_SECTIONS = ["7", "tls", "100", "commands"];

const { values, positionals } = parseArgs({ options: { rounds: { type: "string" } }, allowPositionals: true });
const named = positionals.flatMap((name) => (name === "all" ? Object.keys(SECTIONS) : name));
const rounds = values.rounds === undefined ? undefined : Number(values.rounds);

if (named.some((name) => !(name in SECTIONS)) || !((rounds ?? 1) >= 1)) {
  console.error(`Usage: npm run bench -- [${Object.keys(SECTIONS).join(" | ")} | all]... [--rounds N]`);
  console.error(`Without a section it runs ${USUAL_SECTIONS.join(", ")}.`);
  process.exit(2);
}

console.log(`${availableParallelism()} × ${cpus()[0]?.model}, ${type()}, Node ${process.version}.`);
console.log(`Load average at the start: ${loadavg()[0]?.toFixed(1)}. The services are fakes, with modelled latency.`);
for (const name of named.length > 0 ? named : USUAL_SECTIONS) await SECTIONS[name]?.(rounds);
