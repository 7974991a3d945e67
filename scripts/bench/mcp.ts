import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { BINARY, type Sandbox } from "../../test/support/sandbox.ts";
import { median, repeat } from "./measure.ts";
import { atMost, type Row, time } from "./table.ts";

const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "benchmark", version: "1" } };

/** From the start of `heartbeat mcp` to its answer to `initialize`, and then each tool's first call. */
export async function timeTools(box: Sandbox, id: string, rounds: number): Promise<Row[]> {
  const tools = {
    status: {},
    show: { id },
    workspaces: {},
    inbox: {},
    claim: { work: "login" },
    post: { text: "deployed" },
    block: { reason: "waiting" },
    unblock: {},
    done: {},
    memory_add: { text: "remembered" },
    memory_search: { query: "flaky staging migration" },
  };
  const sessions = await repeat(rounds, () => timeSession(box, tools));
  return [
    ["initialize, with Node's start", ...atMost(median(sessions, "initialize"), 150, time)],
    ...Object.keys(tools).map((name) => [name, time(median(sessions, name))]),
  ];
}

async function timeSession(box: Sandbox, tools: Record<string, object>): Promise<Record<string, number>> {
  const started = performance.now();
  const server = spawn(process.execPath, [BINARY, "mcp"], { cwd: box.userHome, env: box.env });
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  const send = (message: object) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const ask = async (method: string, params: object, since = performance.now()) => {
    send({ id: since.toString(), method, params });
    const { value } = await lines.next();
    const { result } = JSON.parse(value);
    if (!result || result.isError) throw new Error(`${JSON.stringify(params)} was answered with ${value}`);
    return performance.now() - since;
  };
  try {
    const times: Record<string, number> = { initialize: await ask("initialize", HELLO, started) };
    send({ method: "notifications/initialized" });
    for (const [name, input] of Object.entries(tools))
      times[name] = await ask("tools/call", { name, arguments: input });
    return times;
  } finally {
    server.stdin.end();
    await once(server, "close");
  }
}
