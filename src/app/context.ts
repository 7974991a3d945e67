import { findHome, type Home } from "../config/home.ts";
import { Secrets } from "../config/secrets.ts";

/** Whoever started the operation. Results are returned; this hears only what cannot wait for the end. */
export interface Observer {
  /** A person is watching. */
  isPerson: boolean;
  /** How far the work is; null when it is over. */
  progress(text: string | null): void;
  /** A task's text, where there is no channel to send it to. */
  note(text: string): void;
}

/** What every operation starts with. It is cheap: the config and the network are loaded by those that need them. */
export interface Context {
  env: Record<string, string | undefined>;
  cwd: string;
  home: Home;
  secrets: Secrets;
  observer: Observer;
  now(): number;
}

const NOBODY: Observer = { isPerson: false, progress() {}, note() {} };

export function createContext(env: Record<string, string | undefined>, observer = NOBODY): Context {
  const home = findHome(env);
  return { env, cwd: process.cwd(), home, secrets: new Secrets(env, home.secrets), observer, now: Date.now };
}
