import { findHome, type Home } from "../config/home.ts";
import { Secrets } from "../config/secrets.ts";
import { createTerminal, type Terminal } from "../system/terminal.ts";

/** What every command starts with. It is cheap: the config and the network are loaded by those that need them. */
export interface Context {
  env: Record<string, string | undefined>;
  cwd: string;
  home: Home;
  secrets: Secrets;
  terminal: Terminal;
  now(): number;
}

export function createContext(env: Record<string, string | undefined>): Context {
  const home = findHome(env);
  const secrets = new Secrets(env, home.secrets);
  return { env, cwd: process.cwd(), home, secrets, terminal: createTerminal(env, secrets.redact), now: Date.now };
}
