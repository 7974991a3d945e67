import { type Context, createContext } from "../app/context.ts";
import { createTerminal, type Terminal } from "./terminal.ts";

/** What a command has: the context for its operation, and the terminal to present the result on. */
export interface Shell extends Context {
  terminal: Terminal;
}

export function createShell(env: Record<string, string | undefined>): Shell {
  const context = createContext(env);
  const terminal = createTerminal(env, context.secrets.redact);
  const observer = {
    get isPerson() {
      return terminal.interactive;
    },
    progress: terminal.progress,
    // Standard output may be `--json`'s.
    note: terminal.warn,
  };
  return { ...context, terminal, observer };
}
