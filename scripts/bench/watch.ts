import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createContext } from "../../src/app/context.ts";
import { watch } from "../../src/app/watch.ts";
import { DAY, MINUTE, SECOND } from "../../test/fakes/index.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { addFleet } from "./fleet.ts";
import { inSandbox, repeat, withoutPreloads } from "./measure.ts";
import { atMost, printTable, type Row, ratio, TARGET_COLUMNS, time } from "./table.ts";

const LISTENING = { repos: ["acme/*"], telegram: { listen: true } };
const DAYS = 7;

export async function watching(rounds: number): Promise<void> {
  printTable(`watch: the longest of ${rounds} waits for a message`, TARGET_COLUMNS, await latencies(rounds));
  const heaps = await heapsOverAWeek();
  const rows = heaps.map((bytes, day) => [String(day + 1), `${(bytes / 2 ** 20).toFixed(1)} MB`]);
  printTable("watch: a simulated week, in this process with the fakes", ["Day", "Live heap"], rows);
  const growth = Math.max(...heaps.slice(-1)) / Math.max(...heaps.slice(1, 2));
  printTable("watch: memory", TARGET_COLUMNS, [["The last day against the second", ...atMost(growth, 1.05, ratio)]]);
}

/** At bad moments: a run fails just after a pulse has asked, and the rest comes while the next pulse checks it. */
function latencies(rounds: number): Promise<Row[]> {
  return inSandbox({ latency: true, config: LISTENING }, async (box) => {
    const repos = addFleet(box, 7);
    box.run(["watch"], { env: withoutPreloads(box) });
    await timeUntilTold(box, "all clear", () => {});
    let round = 0;
    const waits = await repeat(rounds, async () => {
      const repo = repos[round++ % repos.length];
      const reason = `needs key ${round}`;
      const asked = () => box.github.nextRequest(`/repos/${repo?.fullName}/actions/runs`).then(() => sleep(20));
      await asked();
      const whileBusy = (words: string, cause: () => unknown) => asked().then(() => timeUntilTold(box, words, cause));
      const [red, blocker, chat] = await Promise.all([
        timeUntilTold(box, `${repo?.fullName} main`, () => repo?.push() && repo.run("failure")),
        whileBusy(reason, () => box.run(["workspace", "block", reason, "--as", `app-${round}`])),
        whileBusy("Last beat", () => box.telegram.chat.say("/status")),
      ]);
      return { red, blocker, chat };
    });
    const longest = (kind: "red" | "blocker" | "chat") => Math.max(...waits.map((wait) => wait[kind]));
    return [
      ["A red run", ...atMost(longest("red"), 15 * SECOND, time)],
      ["A blocker", ...atMost(longest("blocker"), 3 * SECOND, time)],
      ["A command in the chat", ...atMost(longest("chat"), 3 * SECOND, time)],
    ];
  });
}

async function timeUntilTold({ telegram }: Sandbox, words: string, cause: () => unknown): Promise<number> {
  const earlier = telegram.messages.length;
  const started = performance.now();
  await cause();
  while (!telegram.messages.slice(earlier).some(({ text }) => text.includes(words))) {
    if (performance.now() - started > MINUTE) throw new Error(`No message said "${words}".`);
    await sleep(10);
  }
  return performance.now() - started;
}

/** The real loop, with a pulse a minute. Both of its clocks are moved on after each turn, so that it never pauses. */
function heapsOverAWeek(): Promise<number[]> {
  return inSandbox({ config: { ...LISTENING, pulse: "1m" } }, async (box) => {
    const [repo] = addFleet(box, 2);
    setFlagsFromString("--expose-gc");
    const collectGarbage = runInNewContext("gc");
    const realNow = performance.now;
    performance.now = () => realNow.call(performance) + box.clock.offset;
    const heaps: number[] = [];
    try {
      for await (const turn of watch({ ...createContext(box.env), now: box.clock.now }, new AbortController().signal)) {
        if ("error" in turn) throw turn.error;
        box.github.clearLog();
        box.telegram.clearLog();
        box.clock.advance(MINUTE);
        const minute = box.clock.offset / MINUTE;
        if (minute % 180 === 0) repo?.push() && repo.run(minute % 360 === 0 ? "success" : "failure");
        if (box.clock.offset % DAY !== 0) continue;
        // What only a finalizer lets go of takes a second collection.
        await repeat(3, () => sleep(50, collectGarbage()));
        if (heaps.push(process.memoryUsage().heapUsed) === DAYS) break;
      }
    } finally {
      performance.now = realNow;
    }
    return heaps;
  });
}
