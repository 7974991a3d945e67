import { join } from "node:path";
import { explain } from "../system/errors.ts";
import { readText } from "../system/files.ts";
import { oneLine, printable } from "../system/text.ts";

const SHARED_FILES = ["SOUL.md", "IDENTITY.md", "AGENTS.md"];
const PRIVATE_FILES = ["USER.md", "MEMORY.md"];
const CODE_OR_COMMENT = /(^```[\s\S]*?^```|`[^`\n]*`)|<!--(?:(?!<!--)[\s\S])*?-->/gm;

export interface AgentFile {
  name: string;
  text: string;
}

export interface Excerpt {
  /** Those that say something, without their comments, which speak to the person who fills in a template. */
  files: AgentFile[];
  /** All of them, each as `tagged` gives it. */
  text: string;
  /** A sentence for each file that could not be read. */
  faults: string[];
}

/** Who the agent is and, with `private`, whom it works for and what it remembers. */
export function readIdentity(folder: string, options: { private: boolean }): Excerpt {
  return readAgentFiles(folder, options.private ? [...SHARED_FILES, ...PRIVATE_FILES] : SHARED_FILES);
}

export function readAgentFiles(folder: string, names: string[]): Excerpt {
  const files: AgentFile[] = [];
  const faults: string[] = [];
  for (const name of names) {
    try {
      const text = withoutComments(printable(readText(join(folder, name)) ?? ""));
      if (text) files.push({ name: oneLine(name), text });
    } catch (error) {
      faults.push(explain(error));
    }
  }
  return { files, text: files.map((file) => tagged(file)).join("\n\n"), faults };
}

/** `part` counts the pieces of a file that is given in several. */
export function tagged({ name, text }: AgentFile, part?: number): string {
  return `<file name="${name}"${part ? ` part="${part}"` : ""}>\n${text}\n</file>`;
}

function withoutComments(markdown: string): string {
  const text = markdown.replace(CODE_OR_COMMENT, "$1");
  return (text === markdown ? text : text.replace(/\n{3,}/g, "\n\n")).trim();
}
