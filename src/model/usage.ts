import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../config/home.ts";
import { append, listFolder } from "../system/files.ts";

const DAYS_KEPT = 7;

/** `today` is a date like `2027-01-31`, in the configured time zone. */
export function usageToday(home: Home, today: string): { calls: number; costUsd: number } {
  const lines = readLines(join(folderOf(home), today));
  const costs = lines.map((line) => Number(/^cost (.+)/.exec(line)?.[1]) || 0);
  return {
    calls: lines.filter((line) => line === "call").length,
    costUsd: costs.reduce((sum, cost) => sum + cost, 0),
  };
}

/** Throws if the disk is full or read-only. Lines are appended, so that a beat and `tasks run` both count. */
export function countCall(home: Home, today: string): void {
  const folder = folderOf(home);
  const otherDays = listFolder(folder).filter((day) => day !== today);
  for (const day of otherDays.sort().slice(0, -DAYS_KEPT)) rmSync(join(folder, day), { force: true });
  append(join(folder, today), "\ncall\n");
}

export function countCost(home: Home, today: string, costUsd: number): void {
  try {
    append(join(folderOf(home), today), `cost ${costUsd}\n`, { durable: false });
  } catch {
    // The call itself is counted, and its answer is paid for.
  }
}

function folderOf(home: Home): string {
  return join(home.state, "model");
}

function readLines(path: string): string[] {
  try {
    return readFileSync(path, "utf8").split("\n");
  } catch {
    return [];
  }
}
