import { realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Context } from "../../app/context.ts";
import type { Config } from "../../config/schema.ts";
import { beatsOfTheDay } from "../../schedule/clock.ts";
import { beatCommand } from "../../schedule/command.ts";
import type { Job } from "../../schedule/types.ts";
import { formatDuration, isOnTheClock, SECOND } from "../../system/duration.ts";
import { UserError } from "../../system/errors.ts";
import { isWithin } from "../../system/time.ts";

export const PULSE_OPTION = "--pulse";

/** This code runs from a file in dist/. */
export function entryScript(): string {
  return realpathSync(fileURLToPath(new URL("../bin/heartbeat.js", import.meta.url)));
}

/** The command for one whole beat, from an empty environment. */
export function wholeBeat({ home, env }: Context, { model, commands }: Config): string[] {
  const modelProgram = Array.isArray(model?.command) ? model.command.slice(0, 1) : [];
  const programs = ["claude", "codex", "gh", ...modelProgram, ...commands.flatMap(({ run }) => run.split(/\s/, 1))];
  return beatCommand({ node: process.execPath, script: entryScript(), home: home.root, programs, env });
}

/** With a pulse there is still one entry: `check --pulse` is a whole beat when one is due, and has its time limit. */
export function describeJob(beat: string[], config: Config): Job {
  const { every, pulse, timeout } = config;
  refuseUnkeptPulse(config);
  return pulse ? { command: [...beat, PULSE_OPTION], every: pulse, timeout } : { command: beat, every, timeout };
}

export function refuseUnkeptPulse({ every, pulse }: Pick<Config, "every" | "pulse">): void {
  if (!pulse) return;
  if (pulse > every) {
    throw new UserError("pulse is longer than every, so beats would be skipped.", {
      mend: "In config.yaml, shorten pulse or remove it.",
    });
  }
  if (isOnTheClock(pulse)) return;
  throw new UserError(`No scheduler can keep a pulse of ${pulse / SECOND} s.`, {
    mend: "Make pulse whole minutes that divide an hour, like 1m or 5m. Or keep it, and run: heartbeat watch",
  });
}

/** With a long `every`, each beat can fall outside the active hours, and then no message is ever sent. */
export function refuseEndlessSilence({ every, pulse, activeHours, timezone }: Config, now: number): void {
  // A pulse sends what sounds as soon as the hours begin.
  if (pulse || beatsOfTheDay(every, now).some((beat) => isWithin(activeHours, beat, timezone))) return;
  throw new UserError("No beat falls inside activeHours, so nothing would ever be sent.", {
    mend: "Beats are counted from midnight. In config.yaml, shorten every or widen activeHours.",
  });
}

/** `a beat every 30 min, and a pulse every 1 min` */
export function describeRhythm({ every, pulse }: Config): string {
  return `a beat every ${formatDuration(every)}${pulse ? `, and a pulse every ${formatDuration(pulse)}` : ""}`;
}
