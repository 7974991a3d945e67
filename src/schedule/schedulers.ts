import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { findHome, type Home } from "../config/home.ts";
import { UserError } from "../system/errors.ts";
import { Cron } from "./cron.ts";
import { Launchd } from "./launchd.ts";
import { Systemd } from "./systemd.ts";
import type { Entry, Scheduler } from "./types.ts";

export interface Schedulers {
  launchd: Launchd;
  systemd: Systemd;
  cron: Cron;
}

export interface Installed {
  scheduler: Scheduler;
  entry: Entry;
}

/** Each heartbeat home has an entry of its own. */
export function openSchedulers(home: Home, env: Record<string, string>): Schedulers {
  const isUsual = home.root === findHome({}).root;
  const name = isUsual ? "heartbeat" : `heartbeat-${createHash("sha256").update(home.root).digest("hex").slice(0, 8)}`;
  const site = { name, userHome: homedir(), env };
  return { launchd: new Launchd(site), systemd: new Systemd(site), cron: new Cron(site) };
}

export async function usualScheduler({ launchd, systemd, cron }: Schedulers): Promise<Scheduler> {
  if (process.platform === "darwin") return launchd;
  return (await systemd.isRunning()) ? systemd : cron;
}

/** A scheduler that cannot be asked, such as a cron that this user is barred from, does not hide the others. */
export async function findInstalled(schedulers: Schedulers): Promise<{ installed: Installed[]; faults: UserError[] }> {
  const installed: Installed[] = [];
  const faults: UserError[] = [];
  for (const scheduler of Object.values(schedulers) as Scheduler[]) {
    try {
      const entry = await scheduler.find();
      if (entry) installed.push({ scheduler, entry });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      faults.push(error);
    }
  }
  return { installed, faults };
}
