import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "./errors.ts";
import { ensureFolder, listFolder } from "./files.ts";

const ATTEMPTS = 4;

/**
 * Takes the lock kept in `folder` and gives the function that releases it, or null while another process holds it.
 * Each contender leaves a file named for its process and then looks for others, so a killed holder blocks no one.
 * Throws if the folder cannot be written.
 */
export async function takeLock(folder: string, lifetime: number): Promise<(() => void) | null> {
  ensureFolder(folder);
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const name = `${process.pid}-${machineClock()}-${machineClock() + Math.ceil(lifetime)}`;
    const release = () => rmSync(join(folder, name), { force: true });
    writeFileSync(join(folder, name), "", { mode: 0o600 });
    const others = listFolder(folder).filter((other) => other !== name);
    const stale = others.filter((other) => !isHeld(other));
    for (const other of stale) rmSync(join(folder, other), { force: true, recursive: true });
    if (stale.length === others.length) return release;
    // Two that arrive together both step back, and try again at different times.
    release();
    await sleep(20 + Math.random() * 80);
  }
  return null;
}

/** The expiry is for a process id that was used again. */
function isHeld(name: string): boolean {
  const [pid, taken = 0, expires = 0] = name.split("-").map(Number);
  const now = machineClock();
  return Boolean(pid) && pid !== process.pid && taken <= now && now < expires && isAlive(Number(pid));
}

/** The clock that the holder's own deadline runs on, so neither sleep nor setting the time ends a lock early. */
function machineClock(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
