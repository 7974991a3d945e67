import * as z from "zod";
import { DAY } from "../system/duration.ts";
import { SMALL_PAGE } from "./graph.ts";

const LARGE_PAGE = 50;
const ROOM_FOR_NEW = 3;
/** A passing fault looks the same as a heavy query, so the cheaper large one is tried again. */
const STAYS_HEAVY = DAY;

/** What the last overview of a repository showed, by which the next is asked for in one go. No verdict rests on them. */
export const hints = z
  .object({
    /** How many are open. */
    pulls: z.number(),
    /** The most that one label had. */
    issues: z.number(),
    /** The blocker labels as the repository spells them. */
    labels: z.array(z.string()),
    laterPages: z.object({ id: z.string(), cursors: z.array(z.string()) }),
    /** When a query about it was too heavy, and a smaller one was answered. */
    heavyAt: z.number(),
  })
  .partial();

export type Hints = z.output<typeof hints>;

export function forgetOldWeight(hints: Hints, now: number): void {
  if (hints.heavyAt !== undefined && Math.abs(now - hints.heavyAt) > STAYS_HEAVY) hints.heavyAt = undefined;
}

/** A heavy repository is asked about alone, in small pages. */
export function isHeavy({ heavyAt }: Hints): boolean {
  return heavyAt !== undefined;
}

export function largestPage(hints: Hints): number {
  return isHeavy(hints) ? SMALL_PAGE : LARGE_PAGE;
}

/** Points are charged for the size of a page, not for what is on it. */
export function firstPullsPage(hints: Hints): number {
  return hints.pulls === undefined ? SMALL_PAGE : Math.min(hints.pulls + ROOM_FOR_NEW, largestPage(hints));
}

export function firstIssuesPage({ issues }: Hints): number {
  return issues === undefined ? SMALL_PAGE : Math.min(issues + ROOM_FOR_NEW, 100);
}
