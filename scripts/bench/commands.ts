import { BINARY, type Sandbox } from "../../test/support/sandbox.ts";
import { addFleet, breakATenth } from "./fleet.ts";
import { fillBoard, fillMemory } from "./home.ts";
import { expectFindings, highest, inSandbox, measure, measureBeat, medianTime, repeat } from "./measure.ts";
import { atMost, memory, printTable, type Row, time } from "./table.ts";

interface Command {
  line: string;
  /** Run before each round, and not timed. */
  before?: string;
  /** The milliseconds allowed over bare Node. */
  small?: number;
  large?: number;
}

const HOMES = [
  {
    size: "small",
    title: "7 repositories, 100 messages, a week of memory",
    config: {},
    repos: 7,
    messages: 100,
    days: 7,
  },
  {
    size: "large",
    title: "100 repositories, 100,000 messages, five years of memory, a time zone",
    config: { timezone: "Europe/Oslo" },
    repos: 100,
    messages: 100_000,
    days: 1826,
  },
] as const;

const COMMANDS: Command[] = [
  { line: "--help", small: 100, large: 100 },
  { line: "status", small: 100, large: 100 },
  { line: "workspace post deployed", small: 100, large: 100 },
  { line: "agent context", small: 100, large: 100 },
  { line: "workspace claim login", large: 300 },
  { line: "workspace block waiting", large: 300 },
  { line: "workspace unblock", large: 300 },
  { line: "workspace done", large: 300 },
  { line: "workspace list", large: 300 },
  { line: "workspace inbox", large: 300 },
  { line: "workspace log", large: 300 },
  { line: "workspace log --json --limit all", large: 300 },
  { line: "memory add remembered" },
  { line: "memory search flaky staging migration", large: 1000 },
  { line: "mute ID" },
  { line: "unmute ID", before: "mute ID" },
  { line: "tasks list" },
  { line: "agent init" },
  { line: "install --print --scheduler cron" },
];

// None of these uses the network, and the sandbox's preloads would slow bare Node more than they slow heartbeat.
const PLAIN = { env: { NODE_OPTIONS: undefined, HEARTBEAT_WORKSPACE: "app-1" } };

export async function commands(rounds: number): Promise<void> {
  for (const home of HOMES) {
    await inSandbox({ config: { repos: ["acme/*"], ...home.config } }, async (box) => {
      const broken = breakATenth(addFleet(box, home.repos));
      const [finding] = expectFindings(await measureBeat(box), broken).result.json.findings;
      await box.run(["agent", "init"]);
      fillBoard(box, home.messages);
      fillMemory(box, home.days);

      const words = (line: string) => line.replace("ID", finding.id).split(" ");
      const rows: Row[] = [];
      for (const command of COMMANDS) {
        const timed = { parameters: words(command.line), before: command.before ? words(command.before) : null };
        rows.push([command.line, ...(await timeCommand(box, timed, rounds, command[home.size]))]);
      }
      const header = ["Command", "First run", "Median", "Peak memory", "Over bare Node", "Wanted", "Verdict"];
      printTable(`Commands: ${home.title}`, header, rows);
    });
  }
}

interface Timed {
  parameters: string[];
  before: string[] | null;
}

async function timeCommand(
  box: Sandbox,
  { parameters, before }: Timed,
  rounds: number,
  allowed?: number,
): Promise<Row> {
  const empty = box.write(`${box.root}/empty.cjs`, "");
  const pairs = await repeat(rounds, async () => {
    if (before) await box.run(before);
    return {
      bare: await measure(box, ["node", empty], PLAIN),
      ours: await measure(box, ["node", BINARY, ...parameters], PLAIN),
    };
  });
  const ours = pairs.map((pair) => pair.ours);
  const over = medianTime(ours) - medianTime(pairs.map((pair) => pair.bare));
  return [
    time(medianTime(ours.slice(0, 1))),
    time(medianTime(ours)),
    memory(highest(ours, "megabytes")),
    ...(allowed ? atMost(over, allowed, time) : [time(over)]),
  ];
}
