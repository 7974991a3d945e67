import fc from "fast-check";
import { configSchema } from "../../src/config/schema.ts";
import type { Job } from "../../src/schedule/types.ts";

/** In minutes: whatever the config accepts. */
export const ALLOWED_EVERY = Array.from({ length: 24 * 60 }, (_, index) => index + 1).filter(
  (minutes) => configSchema.safeParse({ every: `${minutes}m` }).success,
);

/** The minutes of the day at which beats are due. */
export function dueMinutes(every: number): number[] {
  return Array.from({ length: (24 * 60) / every }, (_, index) => index * every);
}

export function job(command: string[], everyMinutes = 30): Job {
  return { command, every: everyMinutes * 60_000, timeout: 600_000 };
}

const awkward = fc.constantFrom(..."%$\\'\"`#&<>;*?~!(){}[]|= aé😀", "%h", "$HOME", "\\\\", "\\%", "]]>", "''", "  ");

/** Arguments made of what a shell, cron, systemd or XML would act on. */
export const awkwardWords = fc.array(
  fc.string({ unit: awkward, maxLength: 8 }).map((word) => `/${word}`),
  { minLength: 1, maxLength: 4 },
);

export const SEED = 20270102;
