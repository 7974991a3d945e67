import type { Dialect, Installer, Watcher } from "./types.ts";

export type ProgramName = "claude" | "codex";

interface Program {
  title: string;
  dialect(): Promise<Dialect>;
  watcher(): Promise<Watcher>;
  installer(): Promise<Installer>;
}

/** By the name of their command. Each part is loaded apart, so that a hook pays for none but its own. */
export const PROGRAMS: Record<ProgramName, Program> = {
  claude: {
    title: "Claude Code",
    dialect: () => import("./claude/dialect.ts"),
    watcher: () => import("./claude/watcher.ts"),
    installer: () => import("./claude/installer.ts"),
  },
  codex: {
    title: "Codex",
    dialect: () => import("./codex/dialect.ts"),
    watcher: () => import("./codex/watcher.ts"),
    installer: () => import("./codex/installer.ts"),
  },
};

export const PROGRAM_NAMES = Object.keys(PROGRAMS) as ProgramName[];

export function isProgram(name: unknown): name is ProgramName {
  return PROGRAM_NAMES.some((known) => known === name);
}
