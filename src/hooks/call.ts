import { text } from "node:stream/consumers";
import { asRecord, asText } from "../agents/asks.ts";
import { type Connection, loadConnection } from "../agents/connections.ts";
import { PROGRAMS, type ProgramName } from "../agents/programs.ts";
import { isSessionId } from "../agents/sessions.ts";
import type { Dialect, HookInput } from "../agents/types.ts";
import { type Context, createContext } from "../app/context.ts";

/** One run of a hook. */
export interface Call extends ReturnType<Dialect["caller"]> {
  /** As a command that the agent ran would have it: in its folder, and with its workspace's name. */
  context: Context;
  connection: Connection;
  dialect: Dialect;
  input: HookInput;
  /** The session's. */
  id: string;
}

/** Null where there is nothing to do: the program is not connected, or the input names no session. */
export async function readCall(program: ProgramName): Promise<Call | null> {
  const input = asRecord(JSON.parse(await text(process.stdin)));
  // The folder that a hook starts in may be a worktree that its agent has removed.
  process.chdir("/");
  const dialect = await PROGRAMS[program].dialect();
  const caller = dialect.caller(input, process.env);
  const context = createContext({ ...process.env, HEARTBEAT_WORKSPACE: caller.name });
  const connection = loadConnection(context.home, program);
  const { session_id: id } = input;
  const cwd = asText(input.cwd);
  if (!connection || !isSessionId(id) || !cwd || !(caller.pid > 0)) return null;
  return { ...caller, context: { ...context, cwd }, connection, dialect, input, id };
}
