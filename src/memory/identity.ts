import { join } from "node:path";
import { explain } from "../system/errors.ts";
import { readText } from "../system/files.ts";
import { printable } from "../system/text.ts";

const SHARED_FILES = ["SOUL.md", "IDENTITY.md", "AGENTS.md"];
const PRIVATE_FILES = ["USER.md", "MEMORY.md"];

export interface Excerpt {
  /** Each file that says something, between `<file name="SOUL.md">` and `</file>`. Empty if none does. */
  text: string;
  /** A sentence for each file that could not be read. */
  faults: string[];
}

/** Who the agent is and, with `private`, whom it works for and what it remembers. */
export function readIdentity(folder: string, options: { private: boolean }): Excerpt {
  return readAgentFiles(folder, options.private ? [...SHARED_FILES, ...PRIVATE_FILES] : SHARED_FILES);
}

export function readAgentFiles(folder: string, names: string[]): Excerpt {
  const parts: string[] = [];
  const faults: string[] = [];
  for (const name of names) {
    try {
      const text = printable(readText(join(folder, name)) ?? "").trim();
      if (text) parts.push(`<file name="${name}">\n${text}\n</file>`);
    } catch (error) {
      faults.push(explain(error));
    }
  }
  return { text: parts.join("\n\n"), faults };
}
