import { readdirSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { errorMessage } from "../system/errors.ts";
import { ifPresent } from "../system/files.ts";

export const LASTING_FILE = "MEMORY.md";
export const LOG_FOLDER = "memory";
export const JOURNAL_FOLDER = "journal";

const TEXT_FILE = /\.(md|markdown|txt)$/i;
/** A link can lead into a tree of any size. */
const MOST_NAMES = 50_000;

export interface Listing {
  /** Relative to the agent folder. */
  files: string[];
  /** A sentence for each path that could not be followed. */
  faults: string[];
}

/** The text files below one of the agent folder's folders, each once however many links lead to it. */
export function listTextFiles(agentFolder: string, top: string): Listing {
  const listing: Listing = { files: [], faults: [] };
  const seen = new Set<string>();
  const links = [top];

  function visit(file: string, real: string, kind: { isDirectory(): boolean; isFile(): boolean }): void {
    if (seen.has(real) || seen.size > MOST_NAMES) return;
    seen.add(real);
    if (kind.isFile() && TEXT_FILE.test(file)) listing.files.push(file);
    if (!kind.isDirectory()) return;
    for (const entry of readdirSync(real, { withFileTypes: true })) {
      const path = `${file}/${entry.name}`;
      if (entry.name.startsWith(".")) continue;
      // Links wait until the end, so that a file is listed under its own name.
      if (entry.isSymbolicLink()) links.push(path);
      else attempt(path, () => visit(path, real + sep + entry.name, entry));
    }
  }

  function attempt(file: string, read: () => void): void {
    try {
      read();
    } catch (error) {
      listing.faults.push(`${join(agentFolder, file)} cannot be read: ${errorMessage(error)}.`);
    }
  }

  for (const link of links) {
    attempt(link, () => {
      const path = join(agentFolder, link);
      const real = link === top ? ifPresent(() => realpathSync(path)) : realpathSync(path);
      if (real && (link === top || !leadsToPrivateFiles(agentFolder, real))) visit(link, real, statSync(real));
    });
  }
  if (seen.size > MOST_NAMES)
    listing.faults.push(`${join(agentFolder, top)} is over the limit of ${MOST_NAMES} files.`);
  return listing;
}

/** A link back up to the agent folder, or into the journal, would hand the journal to an agent. */
function leadsToPrivateFiles(agentFolder: string, target: string): boolean {
  const journal = ifPresent(() => realpathSync(join(agentFolder, JOURNAL_FOLDER)));
  if (holds(target, realpathSync(agentFolder))) return true;
  return journal !== null && (holds(target, journal) || holds(journal, target));
}

function holds(folder: string, path: string): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}
