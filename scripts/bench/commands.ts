import { BINARY, type Sandbox } from "../../test/support/sandbox.ts";
import { addFleet, breakATenth } from "./fleet.ts";
import { fillBoard, fillMemory } from "./home.ts";
import { timeTools } from "./mcp.ts";
import { expectFindings, highest, inSandbox, measure, measureBeat, median, repeat } from "./measure.ts";
import { atMost, memory, printTable, type Row, time } from "./table.ts";

interface Command {
  line: string;
  /** Run before each round, and not timed. */
  before?: string;
  /** What Claude Code tells a hook. */
  event?: string;
  /** The milliseconds allowed over bare Node. */
  allowed?: number;
}

const HOMES = [
  { title: "7 repositories, 100 messages, a week of memory", config: {}, repos: 7, messages: 100, days: 7 },
  {
    title: "100 repositories, 100,000 messages, ten years of memory, a time zone",
    config: { timezone: "Europe/Oslo" },
    repos: 100,
    messages: 100_000,
    days: 3652,
  },
];

const COMMANDS: Command[] = [
  { line: "--help", allowed: 50 },
  { line: "status", allowed: 50 },
  { line: "agent context", allowed: 50 },
  { line: "show ID", allowed: 50 },
  { line: "connect claude", before: "disconnect claude" },
  { line: "hook claude note", event: "SessionStart", allowed: 50 },
  { line: "hook claude brief 1 8", event: "SessionStart", allowed: 50 },
  { line: "hook claude note", event: "UserPromptSubmit", allowed: 50 },
  { line: "hook claude note", event: "Stop", allowed: 50 },
  { line: "workspace post deployed", allowed: 100 },
  { line: "workspace claim login", allowed: 300 },
  { line: "workspace block waiting", before: "workspace unblock", allowed: 300 },
  { line: "workspace list", allowed: 300 },
  { line: "workspace inbox --peek --as app-1", allowed: 300 },
  { line: "workspace log", allowed: 300 },
  { line: "workspace log --json --limit all", allowed: 300 },
  { line: "memory add remembered" },
  { line: "memory search flaky staging migration", allowed: 1000 },
  { line: "mute ID" },
  { line: "tasks list" },
];

export async function commands(rounds: number): Promise<void> {
  for (const home of HOMES) {
    await inSandbox({ config: { repos: ["acme/*"], ...home.config } }, async (box) => {
      const broken = breakATenth(addFleet(box, home.repos));
      fillBoard(box, home.messages);
      const [{ id }] = expectFindings(await measureBeat(box), broken).result.json.findings;
      box.clock.offset = 0;
      Object.assign(box.env, { HEARTBEAT_WORKSPACE: "newcomer", CLAUDE_PID: String(process.pid) });
      box.program("claude", "echo []");
      await box.run(["agent", "init"]);
      fillMemory(box, home.days);

      const rows: Row[] = [];
      for (const command of COMMANDS) rows.push(await timeCommand(box, command, id, rounds));
      const header = ["Command", "Slowest", "Peak memory", "CPU over bare Node", "Over bare Node", "Wanted", "Verdict"];
      printTable(`Commands: ${home.title}`, header, rows);
      printTable(`MCP: ${home.title}`, ["Call", "Time", "Wanted", "Verdict"], await timeTools(box, id, rounds));
    });
  }
}

async function timeCommand(box: Sandbox, { line, before, event, allowed }: Command, id: string, rounds: number) {
  const empty = box.write(`${box.root}/empty.cjs`, "");
  const input = event && JSON.stringify({ hook_event_name: event, session_id: "benchmark", cwd: box.userHome });
  const runs = await repeat(rounds, async () => {
    if (before) await box.run(before.split(" "));
    const bare = await measure(box, ["node", empty]);
    const ours = await measure(box, ["node", BINARY, ...line.replace("ID", id).split(" ")], { input });
    // A hook keeps its faults to the log.
    if (box.read("heartbeat.log").includes("hook failed")) throw new Error(box.read("heartbeat.log"));
    return { ...ours, over: ours.milliseconds - bare.milliseconds, cpu: ours.cpu - bare.cpu };
  });
  const over = median(runs, "over");
  return [
    event ? `${line}, at ${event}` : line,
    time(highest(runs, "milliseconds")),
    memory(highest(runs, "megabytes")),
    time(median(runs, "cpu")),
    ...(allowed ? atMost(over, allowed, time) : [time(over)]),
  ];
}
