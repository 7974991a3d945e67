import { homedir } from "node:os";
import * as z from "zod";
import type { Context } from "../../app/context.ts";
import type { Config } from "../../config/schema.ts";
import { Secrets } from "../../config/secrets.ts";
import { MINUTE } from "../../system/duration.ts";
import { explain, UserError } from "../../system/errors.ts";
import { type ProcessResult, runProcess } from "../../system/process.ts";
import { oneLine, shorten } from "../../system/text.ts";
import { greet } from "../greeting.ts";
import { quoted } from "../voice.ts";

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

/** Runs one real beat as the scheduler will, and gives what came of it. Throws unless such beats would be of use. */
export async function proveBeat(context: Context, config: Config, beat: string[]): Promise<string> {
  const { observer, home } = context;
  observer.progress("Trying a beat as the scheduler will run it…");
  const result = await runBare([...beat, "--json"], config.timeout + 2 * MINUTE);
  observer.progress(null);
  if (result.exitCode !== 0) throw refusal(whyItFailed(result));

  const { delivery, message, repos, unchecked } = beatJson.parse(JSON.parse(result.stdout));
  const unread = unchecked.filter(({ check }) => check === "ci");
  if (unread[0] && unread.length >= repos)
    throw refusal(`It checked no repository. ${unread[0].repo ? `${unread[0].repo}: ` : ""}${unread[0].reason}`);
  if (delivery === "off") throw refusal("It found no Telegram settings in secrets.env.");

  // A held report proves no address, and Slack holds all but one a day.
  if (delivery === "held" && config.channel !== "telegram") {
    const scheduled = { ...context, secrets: new Secrets({}, home.secrets) };
    await greet(scheduled, config).catch((error: unknown) => Promise.reject(refusal(explain(error))));
  }

  const outcome = delivery === "sent" ? "and sent this" : "and held this back, as the config asks";
  return quoted(`A beat ran as the scheduler will run it, ${outcome}`, message);
}

function refusal(why: string): UserError {
  const mend = "Mend that, then run heartbeat install again. For a full test: heartbeat doctor";
  return new UserError(`The schedule was not installed, because a trial beat failed. ${why}`, { mend, exitCode: 1 });
}
