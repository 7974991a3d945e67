import { statSync } from "node:fs";
import { runBeat } from "../../src/app/beat/beat.ts";
import { createContext } from "../../src/app/context.ts";
import { seededRandom } from "../../test/fakes/faults.ts";
import type { Repo } from "../../test/fakes/github/world/repo.ts";
import { DAY } from "../../test/fakes/index.ts";
import type { Sandbox } from "../../test/support/sandbox.ts";
import { addFleet } from "./fleet.ts";
import { BEAT, inSandbox } from "./measure.ts";
import { atMost, printTable, ratio, TARGET_COLUMNS } from "./table.ts";

const BEATS_A_QUARTER = (91.25 * DAY) / BEAT;
const QUARTERS = [1, 2, 3, 4];
const CHANCE_OF_WORK = 0.2;

/** Sizes swing with what is open, so only a rise beyond this counts as growth. */
const TOLERANCE = 1.1;

interface Sizes {
  state: number;
  log: number;
}

/** A year of beats on three busy repositories. They run in this process, since 17,520 start-ups would take hours. */
export function year(): Promise<void> {
  return inSandbox({ config: { repos: ["acme/*"] } }, async (box) => {
    const repos = addFleet(box, 3);
    const peaks: Sizes[] = [];
    for (const quarter of QUARTERS) peaks.push(await playQuarter(box, repos, seededRandom(quarter)));

    const kilobytes = (bytes: number) => `${(bytes / 1000).toFixed(1)} kB`;
    const rows = peaks.map(({ state, log }, index) => [String(index + 1), kilobytes(state), kilobytes(log)]);
    printTable("A simulated year: largest sizes", ["Quarter", "state/", "Log"], rows);
    const growth = (key: keyof Sizes) => {
      const sizes = peaks.map((peak) => peak[key]);
      return atMost(Math.max(...sizes.slice(-1)) / Math.max(...sizes.slice(0, -1)), TOLERANCE, ratio);
    };
    printTable("A simulated year: the last quarter against the others", TARGET_COLUMNS, [
      ["state/", ...growth("state")],
      ["Log", ...growth("log")],
    ]);
  });
}

async function playQuarter(box: Sandbox, repos: Repo[], random: () => number): Promise<Sizes> {
  const context = { ...createContext(box.env), now: box.clock.now };
  const peak = { state: 0, log: 0 };
  for (let beat = 0; beat < BEATS_A_QUARTER; beat++) {
    const repo = repos[beat % repos.length];
    if (repo && random() < CHANCE_OF_WORK) work(repo, random);
    const outcome = await runBeat(context, { repos: [], dryRun: false });
    if (outcome?.json.delivery !== "sent") throw new Error(`A beat sent nothing: ${outcome?.unsent}`);
    peak.state = Math.max(peak.state, bytesOf(box, "state/"));
    peak.log = Math.max(peak.log, bytesOf(box, "heartbeat.log"));
    box.github.clearLog();
    box.telegram.clearLog();
    box.clock.advance(BEAT);
  }
  return peak;
}

/** An agent opens a pull request, or the open one is merged. A fifth of all runs fail. */
function work(repo: Repo, random: () => number): void {
  const outcome = random() < 0.2 ? "failure" : "success";
  const open = repo.pulls.findLast(({ state }) => state === "OPEN");
  if (open) {
    repo.deleteBranch(open.merge().branch);
    repo.push();
    for (const workflow of repo.workflows) repo.run(workflow.name === "CI" ? outcome : "success", { workflow });
  } else {
    const pull = repo.pull();
    pull.run(outcome);
    pull.thread();
  }
}

function bytesOf(box: Sandbox, prefix: string): number {
  const files = box.files().filter((file) => file.startsWith(prefix));
  return files.reduce((sum, file) => sum + statSync(box.path(file)).size, 0);
}
