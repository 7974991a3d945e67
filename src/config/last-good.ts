import { join } from "node:path";
import * as z from "zod";
import { readState, writeState } from "../system/state.ts";
import type { Home } from "./home.ts";
import type { Config } from "./schema.ts";

const habitsSchema = z.object({
  every: z.number().positive(),
  remindAfter: z.number().positive(),
  timezone: z.string().optional(),
  activeHours: z.object({ start: z.number(), end: z.number() }).optional(),
  telegram: z.object({
    report: z.enum(["always", "edit", "news"]),
    listen: z.boolean(),
    topic: z.number().optional(),
  }),
  model: z.object({ dailyCalls: z.number() }).optional(),
});

/** When and where the user hears from us, by the last config file that worked. A broken one must not wake them at night. */
export type Habits = z.infer<typeof habitsSchema>;

export function loadHabits(home: Home): Habits | null {
  return readState(join(home.state, "habits.json"), habitsSchema);
}

export function saveHabits(home: Home, config: Config): void {
  const habits = habitsSchema.parse(config);
  if (JSON.stringify(habits) !== JSON.stringify(loadHabits(home))) writeState(join(home.state, "habits.json"), habits);
}
