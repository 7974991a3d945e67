import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";

/** A workspace's id is either the real path of its clone or a name. */
export function isClone(id: string): boolean {
  return isAbsolute(id);
}

/** The real path of the clone or worktree that `folder` lies in; outside of any, of the folder itself. */
export function findClone(folder: string): string {
  const start = realpathSync.native(folder);
  for (let candidate = start; candidate !== dirname(candidate); candidate = dirname(candidate)) {
    if (isTopOfClone(candidate)) return candidate;
  }
  return start;
}

/** A worktree and a submodule both have a `.git` file, but only the worktree is a workspace of its own. */
function isTopOfClone(folder: string): boolean {
  const path = join(folder, ".git");
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return stats !== undefined;
  const gitFolder = readFileSync(path, "utf8").trim();
  return /\/worktrees\/[^/]+$/.test(gitFolder) || !gitFolder.includes("/modules/");
}

/** Where git keeps a clone's own files. A worktree's `.git` is a file that names the place. */
export function gitFolderOf(clone: string): string {
  const path = join(clone, ".git");
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
  return resolve(clone, readFileSync(path, "utf8").replace("gitdir:", "").trim());
}

/** When a clone was made, by files that git writes only then. Birth times will not do: some disks make them up. */
export function bornAt(id: string): number | undefined {
  if (!isClone(id)) return undefined;
  try {
    const folder = gitFolderOf(id);
    const times = ["commondir", "description", "info/exclude"].flatMap(
      (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? [],
    );
    return times.length > 0 ? Math.floor(Math.min(...times)) : undefined;
  } catch {
    return undefined;
  }
}

/** Where the disk that holds a clone is mounted, unless that is the root. */
export function diskOf(id: string): string | undefined {
  if (!isClone(id)) return undefined;
  for (let folder = id; folder !== dirname(folder); folder = dirname(folder)) {
    if (isMountPoint(folder)) return folder;
  }
  return undefined;
}

/** Absent from its `disk`: not merely unmounted, or unreadable as ~/Documents is to a background job on macOS. */
export function isDeleted(id: string, disk?: string): boolean {
  try {
    return isClone(id) && !statSync(id, { throwIfNoEntry: false }) && (!disk || isMountPoint(disk));
  } catch {
    return false;
  }
}

function isMountPoint(folder: string): boolean {
  try {
    return statSync(folder).dev !== statSync(dirname(folder)).dev;
  } catch {
    return false;
  }
}
