import type { SchedulerName } from "../../schedule/types.ts";
import { install, isSetUp, renderEntry, uninstall } from "../../setup/install/install.ts";
import type { Voice } from "../../setup/voice.ts";
import { printable } from "../../system/text.ts";
import type { Shell } from "../shell.ts";
import type { Terminal } from "../terminal.ts";

export interface InstallOptions {
  scheduler?: SchedulerName;
  print?: boolean;
}

export function voiceOf(terminal: Terminal): Voice {
  return { say: (text) => terminal.print(printable(text)), warn: (text) => terminal.warn(printable(text)) };
}

/** `heartbeat install`, which starts with `init` for a person who has no set-up yet. */
export async function presentInstall(shell: Shell, { scheduler, print }: InstallOptions): Promise<void> {
  const { terminal } = shell;
  if (print) return terminal.print(await renderEntry(shell, scheduler));
  if (!terminal.interactive || isSetUp(shell)) return install(shell, voiceOf(terminal), scheduler);
  const { presentInit } = await import("./init.ts");
  return presentInit(shell, { repos: [], install: true, scheduler });
}

export function presentUninstall(shell: Shell): Promise<void> {
  return uninstall(shell, voiceOf(shell.terminal));
}
