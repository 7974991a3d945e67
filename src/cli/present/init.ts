import { quote } from "shlex";
import { folderHolding } from "../../schedule/command.ts";
import { connect, installedPrograms } from "../../setup/connect/offer.ts";
import { guideWithoutQuestions } from "../../setup/init/guide.ts";
import { type InitOptions, init } from "../../setup/init/init.ts";
import { entryScript } from "../../setup/install/job.ts";
import type { Voice } from "../../setup/voice.ts";
import { explain } from "../../system/errors.ts";
import type { Shell } from "../shell.ts";
import { voiceOf } from "./install.ts";

/** `heartbeat init` */
export async function presentInit(shell: Shell, options: InitOptions): Promise<void> {
  const { terminal, secrets, env } = shell;
  const voice = voiceOf(terminal);
  const prompts = terminal.interactive ? await import("./prompts.ts") : null;
  const guide = prompts ? prompts.guideWithPrompts(secrets.redact) : guideWithoutQuestions(voice);
  const { isInstalled, needsWatch } = await init(shell, guide, voice, options);

  const heartbeat = folderHolding("heartbeat", env) ? "heartbeat" : quote(entryScript());
  if (!isInstalled)
    voice.say(`Nothing is scheduled yet. For that, run: ${heartbeat} ${needsWatch ? "watch" : "install"}`);
  voice.say(`
To hear when an agent is stuck, add this to its AGENTS.md or CLAUDE.md:

    When you cannot go on without me, run \`${heartbeat} workspace block "<what you need>"\`.
    As soon as you can go on, run \`${heartbeat} workspace unblock\`.
`);
  if (prompts) await offerConnections(shell, voice, prompts.mayConnect);
}

/** The set-up is complete by now, so a program that cannot be connected is only a warning. */
async function offerConnections(shell: Shell, voice: Voice, mayConnect: (title: string) => Promise<boolean>) {
  for (const { name, title } of installedPrograms(shell)) {
    if (!(await mayConnect(title))) continue;
    try {
      voice.say((await connect(shell, name, { shared: false })).join("\n"));
    } catch (error) {
      voice.warn(`${title} was not connected. ${explain(error)}`);
    }
  }
}
