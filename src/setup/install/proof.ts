import { homedir } from "node:os";
import * as z from "zod";
import type { Shell as Context } from "../../cli/shell.ts";
import type { Job } from "../../schedule/types.ts";
import { MINUTE } from "../../system/duration.ts";
import { UserError } from "../../system/errors.ts";
import { type ProcessResult, runProcess } from "../../system/process.ts";
import { oneLine, printable, shorten } from "../../system/text.ts";

const beatJson = z.object({
  delivery: z.string(),
  message: z.string(),
  repos: z.number(),
  unchecked: z.array(z.object({ check: z.string(), repo: z.string().nullable(), reason: z.string() })),
});

/** Runs a scheduled command with no more than a scheduler gives it. */
export function runBare(command: string[], timeout: number): Promise<ProcessResult> {
  const env = { HOME: homedir(), PATH: "/usr/bin:/bin" };
  return runProcess(command, { env, cwd: "/", timeout, maxOutput: 64_000_000 });
}

export function whyItFailed({ outcome, exitCode, stderr }: ProcessResult): string {
  if (outcome === "timeout") return "It did not end in time.";
  // Where Node cannot load heartbeat, one line of its stack trace says why.
  const said = /^\w*Error\b.*/m.exec(stderr)?.[0] ?? stderr.replace(/^heartbeat: /, "");
  return shorten(oneLine(said), 500) || `It ended with exit code ${exitCode}.`;
}

/** Runs one real beat as the scheduler will, and throws unless such beats would be of use. */
export async function proveBeat(context: Context, job: Job): Promise<void> {
  const { terminal } = context;
  terminal.progress("Trying a beat as the scheduler will run it…");
  const result = await runBare([...job.command, "--json"], job.timeout + 2 * MINUTE);
  terminal.progress(null);
  if (result.exitCode !== 0) throw refusal(whyItFailed(result));

  const { delivery, message, repos, unchecked } = beatJson.parse(JSON.parse(result.stdout));
  const unread = unchecked.filter(({ check }) => check === "ci");
  if (unread[0] && unread.length >= repos)
    throw refusal(`It checked no repository. ${unread[0].repo ? `${unread[0].repo}: ` : ""}${unread[0].reason}`);
  if (delivery === "off") throw refusal("It found no Telegram settings in secrets.env.");

  const outcome = delivery === "sent" ? "and sent this" : "and held this back, as the config asks";
  showBeat(context, `A beat ran as the scheduler will run it, ${outcome}`, message);
}

export function showBeat({ terminal }: Context, heading: string, message: string): void {
  terminal.print(`${heading}:\n\n${printable(message).replace(/^(?=.)/gm, "    ")}\n`);
}

function refusal(why: string): UserError {
  const mend = "Mend that, then run heartbeat install again. For a full test: heartbeat doctor";
  return new UserError(`The schedule was not installed, because a trial beat failed. ${why}`, { mend, exitCode: 1 });
}
