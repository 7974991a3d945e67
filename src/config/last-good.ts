import { join } from "node:path";
import * as z from "zod";
import { readState, writeState } from "../system/state.ts";
import type { Home } from "./home.ts";
import { type Config, configSchema } from "./schema.ts";

const lastGoodSchema = z.object({
  every: z.number().positive(),
  remindAfter: z.number().positive(),
  timezone: z.string().optional(),
  activeHours: z.object({ start: z.number(), end: z.number() }).optional(),
  pulls: z.object({ grace: z.number() }).optional(),
  channel: z.enum(["telegram", "ntfy", "slack", "discord"]).default("telegram"),
  details: z.boolean().optional(),
  telegram: z.object({
    report: z.enum(["always", "edit", "news"]),
    listen: z.boolean(),
    topic: z.number().optional(),
  }),
  model: z.object({ dailyCalls: z.number() }).optional(),
});

/** When and where the user hears from us, by the last config file that worked. A broken one must not wake them at night. */
export type LastGood = z.infer<typeof lastGoodSchema>;

export function loadLastGood(home: Home): LastGood | null {
  return readState(join(home.state, "habits.json"), lastGoodSchema);
}

/** The defaults, with what is remembered of the last config that worked. */
export function lastGoodConfig(home: Home): Config {
  const { pulls, model, ...rest } = loadLastGood(home) ?? {};
  const defaults = configSchema.parse(model ? { model } : {});
  return { ...defaults, ...rest, pulls: { ...defaults.pulls, ...pulls } };
}

export function saveLastGood(home: Home, config: Config): void {
  const lastGood = lastGoodSchema.parse(config);
  if (JSON.stringify(lastGood) !== JSON.stringify(loadLastGood(home)))
    writeState(join(home.state, "habits.json"), lastGood);
}
