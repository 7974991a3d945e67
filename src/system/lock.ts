import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "./errors.ts";
import { ensureFolder, listFolder } from "./files.ts";

const ATTEMPTS = 4;
const BRIEF = "brief";

export interface Lock {
  release(): void;
}

/**
 * Takes the lock kept in `folder`, or gives null while another process holds it. A `brief` holder is waited for, unless
 * the contender is brief too. Each contender leaves a file named for its process and then looks for others, so a killed
 * holder blocks no one. Throws if the folder cannot be written.
 */
export async function takeLock(folder: string, lifetime: number, { brief = false } = {}): Promise<Lock | null> {
  ensureFolder(folder);
  for (let attempt = 1; attempt <= ATTEMPTS; ) {
    const name = [process.pid, machineClock(), machineClock() + Math.ceil(lifetime), ...(brief ? [BRIEF] : [])].join(
      "-",
    );
    const release = () => rmSync(join(folder, name), { force: true });
    writeFileSync(join(folder, name), "", { mode: 0o600 });
    const others = listFolder(folder).filter((other) => other !== name);
    const holders = others.filter(isHeld);
    for (const other of others)
      if (!holders.includes(other)) rmSync(join(folder, other), { force: true, recursive: true });
    if (holders.length === 0) return { release };
    // Two that arrive together both step back, and try again at different times.
    release();
    if (brief || !holders.every((holder) => holder.endsWith(BRIEF))) attempt++;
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
