import { HOUR, MINUTE } from "../system/duration.ts";

/** The step between beats in the one clock field that it moves. `every` divides an hour or a day. */
export function clockStep(every: number): { field: "minute" | "hour"; step: number } {
  return every < HOUR ? { field: "minute", step: every / MINUTE } : { field: "hour", step: every / HOUR };
}

/** The beats of the day around `now`, counted from midnight on the machine's clock as every scheduler does. */
export function beatsOfTheDay(every: number, now: number): number[] {
  const step = every / MINUTE;
  return Array.from({ length: (24 * 60) / step }, (_, index) => new Date(now).setHours(0, index * step, 0, 0));
}
