import { homedir } from "node:os";
import { join, resolve } from "node:path";

export interface Home {
  root: string;
  config: string;
  secrets: string;
  log: string;
  /** What beats remember: the ledger, with the evidence for its verdicts. */
  state: string;
  /** Only what can be asked again. */
  cache: string;
  mutes: string;
  board: string;
  /** The agent folder, unless the config names another. */
  agent: string;
}

export function findHome(env: Record<string, string | undefined>): Home {
  const root = resolvePath(env.HEARTBEAT_HOME?.trim() || "~/.heartbeat", process.cwd());
  return {
    root,
    config: join(root, "config.yaml"),
    secrets: join(root, "secrets.env"),
    log: join(root, "heartbeat.log"),
    state: join(root, "state"),
    cache: join(root, "state", "cache"),
    mutes: join(root, "mutes"),
    board: join(root, "board"),
    agent: join(root, "agent"),
  };
}

/** A path as people type it: `~` is their home folder, and a relative one starts at `base`. */
export function resolvePath(path: string, base: string): string {
  return resolve(
    base,
    path.replace(/^~(?=$|\/)/, () => homedir()),
  );
}
