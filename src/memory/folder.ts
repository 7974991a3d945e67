import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { ensureFolder, writeAtomically } from "../system/files.ts";

/** Copies in each template that the folder lacks. What is there stays, even if it is empty or a broken link. */
export function writeMissingFiles(folder: string): { written: string[]; kept: string[] } {
  const templates = join(packageRoot(), "config", "agent");
  const names = readdirSync(templates).filter((name) => name.endsWith(".md"));
  const kept = names.filter((name) => lstatSync(join(folder, name), { throwIfNoEntry: false }));
  const written = names.filter((name) => !kept.includes(name));
  ensureFolder(join(folder, "memory"));
  for (const name of written) writeAtomically(join(folder, name), readFileSync(join(templates, name), "utf8"));
  return { written, kept };
}

/** This module lies at one depth in src/ and at another in the bundle. */
function packageRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "package.json")) && folder !== dirname(folder)) folder = dirname(folder);
  return folder;
}
